// Reading images in Node. The files made here come from fast-png's encoder, or from ours.

import assert from "node:assert/strict";
import { test } from "node:test";
import { crc32, deflateSync } from "node:zlib";
import { encode } from "fast-png";
import { init, readImage, readImages, writeImage } from "../../dist/index.js";
import { checkKind, checkReading, expected, fixture, kinds } from "../support/files.js";
import { draw, randoms } from "../support/pictures.js";

await init();
const inColour = (bytes) => readImage(bytes, { color: true });

test("reads every file, and refuses bad files with their cause", async () => {
  for (const name of Object.keys(expected.files)) {
    checkReading(name, await readImage(fixture(name)).catch((error) => error));
  }
});

test("reads the values that other programs wrote in unusual files, or refuses them by name", async () => {
  for (const name of Object.keys(kinds.files)) {
    const outcome = await readImages(fixture(`../kinds/${name}`), { color: true }).catch((error) => error);
    checkKind(name, outcome);
  }
});

test("reads the files of ImageJ, GDAL, NumPy and Photoshop", async () => {
  for (const [name, truth] of Object.entries(JSON.parse(fixture("../files-more/expected.json")))) {
    const reading = inColour(fixture(`../files-more/${name}`));
    if (name.endsWith(".dng")) {
      await assert.rejects(reading, /camera raw file \(such as DNG\)/);
      continue;
    }
    const { width, height, channels, data } = await reading;
    assert.deepEqual([width, height, channels], [truth.width, truth.height, truth.channels], name);
    for (const { x, y, value } of truth.pixels) {
      // Premultiplying by an alpha of a half loses the last bit.
      const tolerance = value[3] < 255 ? 1 : 0;
      const isRight = (one, k) => Math.abs(data[(y * width + x) * channels + k] - one) <= tolerance;
      assert.ok(value.every(isRight), `${name} at ${x}, ${y}`);
    }
  }
});

test("says when a file has more pages than the one that it read", async () => {
  for (const [name, pageCount] of [
    ["imagej.tif", 6],
    ["animated.png", 3],
    ["masked.tif", undefined], // Its other directories are an overview and masks.
  ]) {
    assert.equal((await readImage(fixture(`../kinds/${name}`))).pageCount, pageCount, name);
  }
});

test("a large Blob is read in parts, and a stack over the limit is refused at its first page", async () => {
  const page = { width: 1024, height: 1024, data: Int8Array.from({ length: 2 ** 20 }, (_, at) => at % 99) };
  const file = Buffer.from(
    (await writeImage({ ...page, metadata: { placement: { unit: "nanometre" } } })).bytes,
  );
  // ImageJ lets the further pages follow the first, with no directories. These parts all share their memory.
  const stackOf = (count) => {
    file.write(`images=${count}\nunit=nanometre`.slice(0, 23), file.indexOf("images="));
    return new Blob([file, ...Array(count - 1).fill(pixels)]);
  };
  const pixels = new Blob([page.data]);
  const pages = await readImages(stackOf(40));
  assert.deepEqual([pages.length, pages[39].data], [40, page.data]);
  await assert.rejects(readImages(stackOf(3000)), /3000 pages are over the limit/);
});

test("a movie that is cut short gives its whole frames, and says how many pages are lost", async () => {
  const page = (value) => ({ width: 40, height: 25, data: new Uint8Array(1000).fill(value) });
  const axes = Object.entries({ T: 10, C: 2 });
  const { bytes } = await writeImage(
    Array.from({ length: 20 }, (_, at) => ({ ...page(at), metadata: { axes } })),
  );
  const pixelsEnd = bytes.lastIndexOf(19, bytes.indexOf(19, 1000) + 999) + 1;
  for (const [length, count, missing] of [
    [pixelsEnd + 300, 20, undefined], // Only directories are lost.
    [pixelsEnd - 500, 18, 2],
    [pixelsEnd - 4500, 14, 6],
  ]) {
    const pages = await readImages(bytes.subarray(0, length));
    assert.deepEqual(
      [pages.length, pages.at(-1).data, pages[0].missingPages, pages[0].metadata.axes[0]],
      [count, page(count - 1).data, missing, ["T", count / 2]],
    );
  }
});

test("a header that states too many pixels is refused before any decoder sees the file", async () => {
  const [bmp, avif] = ["plain.bmp", "plain.avif"].map((name) => fixture(`../sizes/${name}`));
  await assert.rejects(readImage(avif), /AVIF needs a browser/);
  [18, 22].forEach((at) => bmp.writeInt32LE(20_000, at));
  [8, 12].forEach((at) => avif.writeUint32BE(20_000, avif.indexOf("ispe") + at));
  for (const file of [bmp, avif]) await assert.rejects(readImage(file), /too large.*20000 × 20000/);
});

test("reads each kind of WebP, and a GIF and a BMP, at the size that Pillow saved", async () => {
  for (const name of ["extended.webp", "lossless.webp", "lossy.webp", "plain.bmp", "plain.gif"]) {
    const { width, height } = await readImage(fixture(`../sizes/${name}`));
    assert.deepEqual([width, height], [302, 268], name);
  }
  await assert.rejects(readImage(fixture("../sizes/with-thumbnail.heic")), /HEIC needs a browser/);
});

test("keeps the channels and the number type", async () => {
  const kinds = {
    "rgb.png": [3, 8, Uint8Array],
    "grey-alpha.png": [2, 8, Uint8Array],
    "12bit-in-16.png": [1, 16, Uint16Array],
    "planar-rgb.tif": [3, 8, Uint8Array],
    "signed-16.tif": [1, 16, Int16Array],
    "float32.tif": [1, 32, Float32Array],
  };
  for (const [name, kind] of Object.entries(kinds)) {
    const { channels, bitDepth, data } = await inColour(new Blob([fixture(name)]));
    assert.deepEqual([channels, bitDepth, data.constructor], kind, name);
  }
});

test("label masks keep their exact values", async () => {
  const read = async (png) => [
    ...(await inColour(encode({ width: 3, height: 2, channels: 1, ...png }))).data,
  ];
  assert.deepEqual(await read({ data: Uint8Array.of(0, 1, 1, 0, 2, 255) }), [0, 1, 1, 0, 2, 255]);
  assert.deepEqual(
    await read({ depth: 1, data: Uint8Array.of(0b10100000, 0b01100000) }),
    [255, 0, 255, 0, 255, 255],
  );
  assert.deepEqual(await read({ depth: 2, data: Uint8Array.of(0b00011000, 0b11100100) }), [0, 1, 2, 3, 2, 1]);
  const palette = [
    [0, 0, 0],
    [128, 0, 1],
    [0, 128, 2],
  ];
  const colours = await read({ depth: 2, palette, data: Uint8Array.of(0b00011000, 0b10100100) });
  assert.deepEqual(
    colours,
    [0, 1, 2, 2, 2, 1].flatMap((index) => palette[index]),
  );
});

test("reads the values that Python's tifffile wrote", async () => {
  const shades = {
    "big-endian-lzw-predictor.tif": (value) => value % 4001,
    "one-bit.tif": (value) => (value % 3 === 0 ? 255 : 0),
    "orientation-6.tif": (value) => value % 5,
  };
  for (const [name, shade] of Object.entries(shades)) {
    const { width, data } = await readImage(fixture(`../tiff/${name}`));
    const written = draw({ width: 90, height: 60 }, (x, y) => shade(7 * x * x + y ** 3 + x * y));
    assert.deepEqual([width, Float32Array.from(data)], [90, written.data], name);
  }
});

test("a damaged colour profile is passed over", async () => {
  const [plain, length] = [fixture("grey.png"), Buffer.of(0, 1, 0, 0)];
  const profile = Buffer.concat([length, Buffer.from("iCCP"), Buffer.alloc(65536 + 4, 255)]);
  const file = Buffer.concat([plain.subarray(0, 33), profile, plain.subarray(33)]);
  assert.deepEqual(await readImage(file), await readImage(plain));
});

test("a PNG is inflated no further than its header says", async () => {
  // The stream is cut off, so to read it to its end would be an error.
  const chunk = Buffer.concat([Buffer.from("IDAT"), deflateSync(new Uint8Array(1e8)).subarray(0, -100)]);
  const [length, checksum] = [Buffer.alloc(4), Buffer.alloc(4)];
  length.writeUint32BE(chunk.length - 4);
  checksum.writeUint32BE(crc32(chunk));
  const { data } = await readImage(
    Buffer.concat([fixture("grey.png").subarray(0, 33), length, chunk, checksum]),
  );
  assert.deepEqual(data, new Uint8Array(expected.width * expected.height));
});

test("a TIFF whose strips are a sliver of a row is refused, and not read without end", async () => {
  const file = Buffer.from(fixture("../tiff/one-bit.tif"));
  const rowsPerStrip = file.indexOf(Buffer.of(0x16, 0x01, 4, 0));
  file[rowsPerStrip + 2] = 11; // Its 60 is now read as a float, of about 1e-43.
  await assert.rejects(readImage(file), /incomplete or damaged TIFF/);
});

test("a damaged file gives an image or a named error", async () => {
  const random = randoms(2);
  for (const name of ["palette.png", "rgb-lzw.tif", "tiled-deflate-16.tif", "packbits.tif", "float32.tif"]) {
    const whole = fixture(name);
    await assert.rejects(readImage(whole.subarray(0, whole.length >> 1)), /incomplete or damaged/, name);
    for (let round = 0; round < 30; round++) {
      const bytes = Uint8Array.from(whole);
      bytes[Math.floor(random() * (round % 2 ? 260 : bytes.length))] = 256 * random();
      await readImage(bytes).then(
        ({ width, height, data }) => assert.equal(data.length, width * height),
        (error) => assert.match(error.message, /^Cannot read the file: /),
      );
    }
  }
});

test("names what is wrong with its input", async () => {
  await assert.rejects(readImage("cat.png"), /the file is "cat.png", but must be a Blob/);
  await assert.rejects(readImage(fixture("grey.png"), { colour: true }), /options\.colour .*not a setting/);
  await assert.rejects(readImage(new File([], "cat.png")), /Cannot read "cat.png": it is empty/);
  await assert.rejects(writeImage({ width: 2, height: 2, data: [1] }), /image\.data is 1 numbers/);
});
