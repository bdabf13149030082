// `readImage` and `writeImage` in Node. The files made here come from fast-png's encoder, or from ours.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { encode } from "fast-png";
import { init, readImage, warp, writeImage } from "../../dist/index.js";
import { checkReading, expected, fixture } from "../support/files.js";
import { draw, randoms } from "../support/pictures.js";

await init();
const inColour = (bytes) => readImage(bytes, { color: true });

test("reads every PNG and TIFF, and refuses bad files with their cause", async () => {
  for (const name of Object.keys(expected.files)) {
    const outcome = await readImage(fixture(name)).catch((error) => error);
    if (/jpe?g|webp|gif|bmp/.test(name)) assert.match(outcome.message, /needs a browser/);
    else checkReading(name, outcome);
  }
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

test("reads the values that Python's tifffile wrote, where geotiff alone would not", async () => {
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

test("a large colour profile is passed over, and never unpacked", async () => {
  const [plain, length] = [fixture("grey.png"), Buffer.of(0, 1, 0, 0)];
  const profile = Buffer.concat([length, Buffer.from("iCCP"), Buffer.alloc(65536 + 4, 255)]);
  const file = Buffer.concat([plain.subarray(0, 33), profile, plain.subarray(33)]);
  assert.deepEqual(await readImage(file), await readImage(plain));
});

test("what is written reads back the same, in every type and count of channels", async () => {
  const random = randoms(1);
  for (const Type of [
    Uint8Array,
    Uint16Array,
    Int8Array,
    Int16Array,
    Int32Array,
    Float32Array,
    Float64Array,
  ]) {
    for (const channels of [1, 2, 3, 4]) {
      const data = Type.from({ length: 5 * 300 * channels }, () => 9e4 * (random() - 0.5));
      const { bytes, type, extension } = await writeImage({ width: 5, height: 300, channels, data });
      assert.deepEqual(
        [type, extension],
        Type.name.startsWith("Uint") ? ["image/png", "png"] : ["image/tiff", "tif"],
      );
      assert.deepEqual(await inColour(bytes), {
        width: 5,
        height: 300,
        channels,
        bitDepth: 8 * Type.BYTES_PER_ELEMENT,
        data,
      });
    }
  }
});

test("a warped image is saved at its file's depth, and no data survives", async () => {
  for (const [name, extension] of [
    ["rgb.png", "png"],
    ["12bit-in-16.png", "png"],
    ["float32.tif", "tif"],
  ]) {
    const [source, grey] = [await inColour(fixture(name)), await readImage(fixture(name))];
    const saved = await writeImage(
      warp(source, [
        [1, 0, 0],
        [0, 1, 1],
        [0, 0, 1],
      ]),
    );
    const again = await readImage(saved.bytes);
    assert.deepEqual([saved.extension, again.bitDepth], [extension, source.bitDepth]);
    assert.deepEqual([...again.data], [...grey.data.slice(72), ...Array(72).fill(NaN)]);
  }
});

test("a PNG that unpacks to more than its header says is refused", async () => {
  const packed = deflateSync(new Uint8Array(1e7));
  const length = Buffer.alloc(4);
  length.writeUint32BE(packed.length);
  const file = Buffer.concat([
    fixture("grey.png").subarray(0, 33),
    length,
    Buffer.from("IDAT"),
    packed,
    length,
  ]);
  await assert.rejects(readImage(file), (error) => /more pixels/.test(error.cause.cause.message));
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
