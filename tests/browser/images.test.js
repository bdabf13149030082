// Reading files in a classic worker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, open, serve } from "../support/browser.js";
import { checkKind, checkReading, expected, fixture, kinds } from "../support/files.js";

const origin = await serve({ "/": '<!doctype html><link rel="icon" href="data:,">' });
const browser = await launch();

/** Runs `job(api, input)` in a worker. */
function inWorker(page, job, input) {
  const source = `onmessage = async ({ data }) =>
    postMessage(await (${job})(await import("${origin}/dist/index.js"), data).catch(String))`;
  const run = ([source, input]) =>
    new Promise((resolve) => {
      const worker = new Worker(URL.createObjectURL(new Blob([source])));
      worker.onmessage = ({ data }) => resolve(data);
      worker.postMessage(input);
    });
  return page.evaluate(run, [source, input]);
}

const readAll = ({ readImage }, files) =>
  Promise.all(
    files.map((bytes) =>
      readImage(new Blob([new Uint8Array(bytes)])).then(
        (image) => ({ ...image, data: [...image.data] }),
        ({ message }) => ({ message }),
      ),
    ),
  );

test("reads every file, or refuses it with its cause, and asks no server", async (t) => {
  const page = await open(t, browser, origin);
  const names = Object.keys(expected.files);
  const outcomes = await inWorker(
    page,
    readAll,
    names.map((name) => [...fixture(name)]),
  );
  names.forEach((name, k) => checkReading(name, outcomes[k]));
  assert.deepEqual(
    page.requests.filter((url) => !url.endsWith("/dist/index.js")),
    [`${origin}/`],
  );
});

test("reads unusual files with their stored values, upright, and with every page", async (t) => {
  const job = ({ readImages }, files) =>
    Promise.all(
      files.map((bytes) =>
        readImages(new Blob([new Uint8Array(bytes)]), { color: true }).then(
          (pages) => pages.map((page) => ({ ...page, data: [...page.data] })),
          ({ message }) => ({ message }),
        ),
      ),
    );
  const names = Object.keys(kinds.files);
  const files = names.map((name) => [...fixture(`../kinds/${name}`)]);
  const outcomes = await inWorker(await open(t, browser, origin), job, files);
  names.forEach((name, k) => checkKind(name, outcomes[k]));
});

test("refuses a JPEG, a WebP and a BMP that are cut short", async (t) => {
  const cut = ["grey.jpg", "lossy.webp", "picture.bmp"].map((name) => [...fixture(name)].slice(0, -150));
  for (const { message } of await inWorker(await open(t, browser, origin), readAll, cut)) {
    assert.match(message, /incomplete or damaged/);
  }
});

test("a large JPEG has the pixels that the browser shows, to within rounding", async (t) => {
  const job = async ({ readImage }) => {
    const [width, height] = [2100, 1100];
    const context = new OffscreenCanvas(width, height).getContext("2d");
    const pixels = new ImageData(width, height);
    pixels.data.forEach((_, k) => (pixels.data[k] = k % 4 === 3 ? 255 : (k * (1 + (k % 4))) % 251));
    context.putImageData(pixels, 0, 0);
    const file = await context.canvas.convertToBlob({ type: "image/jpeg" });
    context.drawImage(await createImageBitmap(file), 0, 0);
    const whole = context.getImageData(0, 0, width, height).data.filter((_, k) => k % 4 < 3);
    const { channels, data } = await readImage(file, { color: true });
    return [channels, data.length, data.every((value, k) => Math.abs(value - whole[k]) <= 3)];
  };
  assert.deepEqual(await inWorker(await open(t, browser, origin), job), [3, 2100 * 1100 * 3, true]);
});

test("the browser's own decoder reads an AVIF, and the page's thread reads a Blob too", async (t) => {
  const page = await open(t, browser, origin);
  const job = async ([url, files]) => {
    const { readImage } = await import(url);
    const images = await Promise.all(files.map((bytes) => readImage(new Blob([new Uint8Array(bytes)]))));
    return images.map(({ width, height }) => [width, height]);
  };
  const files = ["../sizes/plain.avif", "rgb-lzw.tif"].map((name) => [...fixture(name)]);
  assert.deepEqual(await page.evaluate(job, [`${origin}/dist/index.js`, files]), [
    [302, 268],
    [expected.width, expected.height],
  ]);
});
