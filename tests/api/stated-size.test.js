// The size in a file's header. Pillow wrote the files, each at 302 × 268.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { readImage } from "../../dist/index.js";
import { statedSize } from "../../www/api/images/stated-size.js";

const FOLDER = new URL("../fixtures/sizes/", import.meta.url);
const FORMATS = { webp: "WebP", gif: "GIF", avif: "AVIF", heic: "HEIC", bmp: "BMP" };
const read = (name) => readFileSync(new URL(name, FOLDER));

test("each kind of header gives the size that was saved", () => {
  const names = readdirSync(FOLDER).filter((name) => name !== "make.py");
  assert.equal(names.length, 7);
  for (const name of names)
    assert.deepEqual(statedSize(read(name), FORMATS[name.split(".")[1]]), [302, 268], name);
});

test("a header that states too many pixels is refused before any decoder sees the file", async () => {
  const file = read("plain.bmp");
  file.writeInt32LE(60_000, 18);
  file.writeInt32LE(-60_000, 22);
  await assert.rejects(readImage(file), /too large/);
});
