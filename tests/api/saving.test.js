// `writeImage`. The files are checked by fast-png, or by our reader, which other tests hold to other programs' files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decode } from "fast-png";
import { init, readImage, readImages, warp, writeImage } from "../../dist/index.js";
import { fixture } from "../support/files.js";
import { randoms, shift } from "../support/pictures.js";

await init();
const inColour = (bytes) => readImage(bytes, { color: true });
const savedAndRead = async (image) => inColour((await writeImage(image)).bytes);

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
      assert.deepEqual(
        { ...(await inColour(bytes)), metadata: undefined },
        {
          metadata: undefined,
          width: 5,
          height: 300,
          channels,
          bitDepth: 8 * Type.BYTES_PER_ELEMENT,
          data,
        },
      );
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

test("aligned grey stays one channel of its own type, and a TIFF stays a TIFF", async () => {
  for (const name of ["12bit-in-16.tif", "signed-16.tif", "grey.tif", "12bit-in-16.png"]) {
    const source = await inColour(fixture(name));
    for (const keepType of [true, false]) {
      const { bytes, extension } = await writeImage(warp(source, shift(0, 1), { keepType }));
      assert.equal(extension, name.slice(-3));
      const { channels, bitDepth, data, transparency } = await (extension === "png" ? decode : inColour)(
        bytes,
      );
      assert.equal(transparency, undefined);
      assert.deepEqual([channels, bitDepth ?? 16], [1, source.bitDepth], name);
      assert.deepEqual([...data.slice(0, -72)], [...source.data.slice(72)], name);
    }
  }
});

test("a mask gains no label where it has no data, and keeps its colour table", async () => {
  const mask = { width: 4, height: 1, data: Uint8Array.of(0, 3, 7, 7) };
  assert.deepEqual([...decode((await writeImage(warp(mask, shift(-1, 0)))).bytes).data], [0, 0, 3, 7]);

  const file = fixture("../kinds/palette.png");
  const saved = await writeImage(warp(await inColour(file), shift(0, 0), { keepType: true }));
  const [before, after] = [decode(file), decode(saved.bytes)];
  assert.deepEqual([after.palette, after.channels], [before.palette, 1]);
  assert.deepEqual((await inColour(saved.bytes)).data, (await inColour(file)).data);
});

test("a PNG keeps its few bits, or its colour table beside its gamma", async () => {
  const few = await savedAndRead(
    warp(await inColour(fixture("grey-4bit.png")), shift(0.5, 1), { interpolation: "cubic" }),
  );
  assert.equal(few.metadata.storedBits, 4);
  const source = await inColour(fixture("../kinds/palette.png"));
  const metadata = { ...source.metadata, colourChunks: { gAMA: Uint8Array.of(0, 0, 177, 143) } };
  assert.deepEqual(await savedAndRead({ ...source, metadata }), { ...source, metadata });
});

test("a pixel with one band at the no-data value stays a pixel", async () => {
  const source = await inColour(fixture("../files-more/gdal-nodata0-rgb.tif"));
  const again = await savedAndRead(warp(source, shift(0, 0), { keepType: true }));
  assert.deepEqual([again.data, again.metadata.noData, again.bitDepth], [source.data, 0, 8]);
});

test("interpolation that lands on the no-data value makes no hole", async () => {
  const metadata = { format: "tiff", noData: 0 };
  const image = { width: 2, height: 1, data: Int16Array.of(-4, 4), metadata };
  const again = await savedAndRead(warp(image, shift(0.5, 0), { interpolation: "linear" }));
  assert.deepEqual([...again.data], [1, NaN]);
});

test("keeps every band, the no-data value, and the fixed image's place on Earth", async () => {
  const [moving, fixed] = await Promise.all(
    ["six-bands.tif", "20-bit.tif"].map((name) => inColour(fixture(`../kinds/${name}`))),
  );
  fixed.metadata.placement.geoTags[33922].values[3] = 600000;
  const again = await savedAndRead(warp(moving, shift(0, 0), { onto: fixed }));
  assert.deepEqual(again, {
    ...moving,
    metadata: { ...moving.metadata, placement: fixed.metadata.placement },
  });

  // The canvas starts two pixels further west, so the tie point is at its third column.
  const wider = await savedAndRead(warp(moving, shift(2, 0), { onto: fixed, expand: true }));
  assert.deepEqual(wider.metadata.placement.geoTags[33922].values, [2, 0, 0, 600000, 4000000, 0]);
  assert.equal(warp(moving, shift(2, 0)).metadata.placement, undefined);
});

test("keeps the colour profile and the pixel size", async () => {
  for (const name of ["profile.png", "profile.jpg"]) {
    const source = await inColour(fixture(`../kinds/${name}`));
    const { bytes } = await writeImage(warp(source, shift(0.5, 0), { onto: source }));
    assert.deepEqual(decode(bytes).iccEmbeddedProfile.profile, source.metadata.profile);
    assert.deepEqual(decode(bytes).resolution?.x, name === "profile.png" ? 10000 : undefined);
  }
});

test("a list is one TIFF, with its axes and its units", async () => {
  for (const name of ["imagej.tif", "ome.tif"]) {
    const pages = await readImages(fixture(`../kinds/${name}`));
    assert.deepEqual(pages[0].metadata.placement.resolution, [4, 4]);
    const again = await readImages((await writeImage(pages)).bytes);
    const plain = (page) => ({
      ...page,
      metadata: { ...page.metadata, ome: page.metadata.ome?.slice(0, 200) },
    });
    assert.deepEqual(again.map(plain), pages.map(plain));
  }
  const odd = [1, 2, 3].map((value) => ({ width: 1, height: 1, data: Uint8Array.of(value) }));
  const again = await readImages((await writeImage([...odd, { ...odd[0], data: [0.5] }])).bytes);
  assert.deepEqual([again.map(({ data }) => data[0]), again[0].metadata.axes], [[1, 2, 3, 0.5], [["T", 4]]]);
  await assert.rejects(
    writeImage([odd[0], { width: 2, height: 1, data: [1, 2] }]),
    /image\[1\] is 2 × 1 pixels/,
  );
  await assert.rejects(writeImage([]), /empty list/);
});

test("a PNG that is large enough for the fast compressor is exact", async () => {
  const data = new Uint8Array(2048 * 1400 * 3);
  for (let at = 0; at < data.length / 2; at++) data[at] = (at * at) % 251;
  const { bytes } = await writeImage({ width: 2048, height: 1400, channels: 3, data });
  assert.ok(Buffer.from((await inColour(bytes)).data).equals(data));
});
