// Writes the files that the manual's examples open: node tests/support/manual-files.js FOLDER

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { init, trainSegmenter, writeImage } from "../../dist/index.js";
import { discsAt, labelled, strokesOf } from "./labelled.js";
import { landscape, movieOf, pairOf, similarity } from "./pictures.js";

function write(name, bytes) {
  const path = join(process.argv[2], name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, bytes);
}

const asBytes = ({ width, height, data }) => ({ width, height, data: Uint8Array.from(data) });
const asTiffPage = (image) => ({
  ...image,
  data: Uint16Array.from(image.data, (shade) => 200 * shade),
  metadata: { format: "tiff" },
});
const writePng = async (name, image) => write(name, (await writeImage(asBytes(image))).bytes);
const writeTiff = async (name, ...pages) => write(name, (await writeImage(pages.map(asTiffPage))).bytes);

await init();

const size = { width: 128, height: 96 };
const [fixed, moving] = pairOf(landscape(1), size, similarity(size, { degrees: 20 }));
for (const [name, image] of Object.entries({ fixed, moving, "more/another": moving })) {
  await writePng(`${name}.png`, image);
  await writeTiff(`${name}.tif`, image);
}

const { frames } = movieOf(landscape(2), size, { count: 4 });
await writeTiff("movie.tif", ...frames);
for (const [index, frame] of frames.entries()) await writePng(`timelapse/frame${index}.png`, frame);

const cells = (seed) => labelled({ seed }, discsAt(5 * seed), (label) => 80 + 90 * label);
const [image, strokes] = [asBytes(cells(3).image), strokesOf(cells(3))];
await writePng("cells.png", image);
await writePng("cells-strokes.png", strokes);
for (const seed of [1, 2]) await writePng(`photos/photo${seed}.png`, cells(seed).image);
write("cells.model", trainSegmenter([image], [strokes], { seed: 1 }).save());
