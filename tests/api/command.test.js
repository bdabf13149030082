// The `descent-lab` command, run outside the checkout. The images are drawn from formulas.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { linkSync, mkdirSync, readFileSync, readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { encode } from "jpeg-js";
import { readImage, readImages, writeImage } from "../../dist/index.js";
import { root } from "../../scripts/lib/shell.js";
import { fixture } from "../support/files.js";
import { correlation, draw, errorOf, landscape, movieOf } from "../support/pictures.js";
import { newProject } from "../support/project.js";

const project = newProject();
const COMMAND = join(root, "dist/command.js");
const run = (line) =>
  spawnSync(process.execPath, [COMMAND, ...line.split(" ")], { cwd: project.folder, encoding: "utf8" });
const read = (name) => readFileSync(join(project.folder, name));
const list = (folder) => readdirSync(join(project.folder, folder)).sort();

const SIZE = { width: 160, height: 120 };
const { frames, matrices } = movieOf(landscape(1, 6), SIZE, { count: 11, drift: 2 });
const jpeg = ({ data }) =>
  encode({ ...SIZE, data: Uint8Array.from([...data].flatMap((grey) => [grey, 0.8 * grey, 40, 255])) }, 92)
    .data;
const middle = ({ data, channels = 1 }, band = 0) =>
  Array.from({ length: 100 }, (_, x) => data[(60 * SIZE.width + 30 + x) * channels + band]);
mkdirSync(join(project.folder, "photos"));
frames.forEach((frame, at) => project.write(`photos/day${at}.jpg`, jpeg(frame)));
project.write("photos/notes.txt", "Not an image, and not reported.");

test("it says what is wrong with a command", () => {
  for (const [line, message] of [
    ["align photos", /--out/],
    ["align photos -o x --model wobbly", /--model is "wobbly", but must be one of auto/],
    ["align photos -o x --expand", /only for FIXED/],
    ["align photos/day0.jpg -o x", /holds one image/],
    ["align photos --outt x", /Unknown option/],
  ]) {
    const { status, stderr } = run(line);
    assert.deepEqual([status, message.test(stderr)], [2, true], stderr);
  }
});

test("it aligns a folder of JPEGs to one another, in the order of their numbers", async () => {
  const { status, stdout } = run("align photos --out movie --json");
  assert.equal(status, 0);
  JSON.parse(stdout)
    .at(-1)
    .frames.forEach(({ matrix }, at) => assert.ok(errorOf(matrix, matrices[at], SIZE) < 0.1));
  assert.match(String(read("movie/photos-motions.csv")), /^frame,file,status,[^]*\n10,day10.jpg,aligned,/);
  const last = await readImage(read("movie/day10-aligned.png"), { color: true });
  assert.ok(last.channels >= 3 && correlation(middle(last, 1), middle(frames[0])) > 0.99);
});

test("one bad file does not stop the rest, and the status says that there was one", () => {
  project.write("cut.png", fixture("cut-short.png"));
  project.write("other.jpg", jpeg(draw(SIZE, landscape(2, 6))));
  const { status, stdout, stderr } = run(
    "align photos/day0.jpg cut.png missing.png other.jpg photos/day4.jpg -o pairs --json",
  );
  assert.deepEqual(
    [status, ...JSON.parse(stdout).map(({ status }) => status)],
    [1, "error", "error", "no-match", "aligned"],
  );
  assert.match(stderr, /cut.png.*damaged[^]*missing.png.*no such file[^]*other.jpg: No match/);
  assert.deepEqual(list("pairs"), ["day4-aligned.png", "day4-matrix.json"]);
  assert.ok(errorOf(JSON.parse(read("pairs/day4-matrix.json")).matrix, matrices[4], SIZE) < 0.1);
});

test("it replaces an output only when told to, and an input never", () => {
  const line = "align photos/day0.jpg photos/day1.jpg -o kept";
  mkdirSync(join(project.folder, "kept"));
  project.write("kept/day1-matrix.json", "mine");
  assert.match(run(line).stderr, /exists already. Give --overwrite/);
  assert.deepEqual([list("kept"), String(read("kept/day1-matrix.json"))], [["day1-matrix.json"], "mine"]);
  assert.equal(run(`${line} --overwrite`).status, 0);

  linkSync(join(project.folder, "photos/day0.jpg"), join(project.folder, "kept/day2-aligned.png"));
  const { status, stderr } = run("align photos/day0.jpg photos/day2.jpg -o kept --overwrite");
  assert.deepEqual(
    [status, /is an input/.test(stderr), read("kept/day2-aligned.png")],
    [1, true, jpeg(frames[0])],
  );
});

test("inputs with one name are told apart, and a reader that leaves early stops nothing", async () => {
  for (const [folder, at] of [
    ["monday", 1],
    ["tuesday", 2],
  ]) {
    mkdirSync(join(project.folder, folder));
    project.write(`${folder}/img.jpg`, jpeg(frames[at]));
  }
  const words = "align photos/day0.jpg monday tuesday -o twins".split(" ");
  const command = spawn(process.execPath, [COMMAND, ...words], { cwd: project.folder });
  command.stdout.destroy();
  assert.deepEqual(await once(command, "exit"), [0, null]);
  for (const [folder, at] of [
    ["monday", 1],
    ["tuesday", 2],
  ]) {
    const { matrix, moving } = JSON.parse(read(`twins/${folder}-img-matrix.json`));
    assert.deepEqual(
      [moving.path, errorOf(matrix, matrices[at], SIZE) < 0.1],
      [join(folder, "img.jpg"), true],
    );
  }
});

test("a folder's frames are saved whole, whatever their sizes and names", async () => {
  mkdirSync(join(project.folder, "odd"));
  const names = ["a.tif", process.platform === "win32" ? "b.tif" : "b\n.tif", "c"];
  for (const [at, name] of names.entries()) {
    const height = at === 0 ? 80 : SIZE.height;
    const data = frames[at].data.slice(0, SIZE.width * height);
    project.write(`odd/${name}`, (await writeImage({ ...SIZE, height, data })).bytes);
  }
  project.write("odd/README", "Three frames.");
  const { status, stderr } = run("align odd -o whole");
  assert.deepEqual([status, list("whole").length], [0, 4]);
  assert.match(stderr, /larger than the reference, so all are saved at 160 × 120/);
  const { height, data } = await readImage(read("whole/c-aligned.tif"));
  const low = (all) => all.slice(100 * SIZE.width + 30, 100 * SIZE.width + 130);
  assert.ok(height === 120 && correlation(low(data), low(frames[0].data)) > 0.99);
});

test("of a movie that is cut short it saves the whole frames, and fails", async () => {
  const { bytes } = await writeImage(frames);
  project.write("half.tif", bytes.subarray(0, bytes.length / 2));
  const { status, stderr } = run("align half.tif -o half");
  assert.deepEqual([status, (await readImages(read("half/half-aligned.tif"))).length], [1, 5]);
  assert.match(stderr, /half.tif is cut short: only its first 5 pages are whole/);
});

test("a six-band GeoTIFF keeps its bands, and takes the fixed image's place", async () => {
  const { metadata } = await readImage(fixture("../kinds/six-bands.tif"), { color: true });
  const bands = ({ data }) =>
    Int16Array.from({ length: 6 * data.length }, (_, at) => (1 + (at % 6)) * data[Math.floor(at / 6)]);
  const scene = async (frame, metadata) =>
    (await writeImage({ ...SIZE, channels: 6, data: bands(frame), metadata })).bytes;
  project.write("2000.tif", await scene(frames[0], metadata));
  project.write("2010.tif", await scene(frames[10], { noData: -9999 }));
  assert.equal(run("align 2000.tif 2010.tif -o maps --transform itk").status, 0);
  const saved = await readImage(read("maps/2010-aligned.tif"), { color: true });
  assert.deepEqual(
    [saved.channels, saved.bitDepth, saved.metadata.noData, saved.metadata.placement],
    [6, 16, -9999, metadata.placement],
  );
  middle(saved, 5).forEach((value, at) => assert.ok(Math.abs(value / 6 - middle(frames[0])[at]) < 2));
  assert.match(String(read("maps/2010-transform.tfm")), /AffineTransform_double_2_2/);
});

test("a stack keeps its depth and ImageJ's colour table, and a blank frame keeps its place", async () => {
  const metadata = { palette: Uint8Array.from({ length: 768 }, (_, at) => (at % 3 === 1 ? at / 3 : 0)) };
  const pages = frames.map(({ data }, at) => ({
    ...SIZE,
    data: Uint8Array.from(data, (grey) => (at === 3 ? 9 : grey)),
    metadata,
  }));
  project.write("cells.tif", (await writeImage(pages)).bytes);
  const { status, stderr } = run("align cells.tif -o stack");
  assert.deepEqual([status, /Aligned 10 of 11 frames. Not aligned: 3\./.test(stderr)], [1, true]);
  assert.ok(read("stack/cells-aligned.tif").length < 1.01 * read("cells.tif").length);
  const saved = await readImages(read("stack/cells-aligned.tif"), { color: true });
  assert.deepEqual([saved.length, [...saved[3].data.slice(0, 3)]], [11, [0, 9, 0]]);
  assert.ok(correlation(middle(saved[10], 1), middle(frames[0])) > 0.99);
});

test(
  "when it is interrupted, it leaves no half-written file",
  { skip: process.platform === "win32" },
  async () => {
    const page = { ...SIZE, data: Uint8Array.from(frames[0].data) };
    project.write("long.tif", (await writeImage(Array(150).fill(page))).bytes);
    mkdirSync(join(project.folder, "stopped"));
    const command = spawn(process.execPath, [COMMAND, "align", "long.tif", "-o", "stopped"], {
      cwd: project.folder,
    });
    const watcher = watch(join(project.folder, "stopped"), () => (watcher.close(), command.kill("SIGINT")));
    await once(command, "exit");
    assert.ok(command.killed);
    // On a busy machine the signal may come only once the file is whole.
    for (const name of list("stopped").filter((name) => name !== "long-motions.csv")) {
      assert.deepEqual([name, (await readImages(read(`stopped/${name}`))).length], ["long-aligned.tif", 150]);
    }
  },
);
