// Volumes in time, movies that bend, and landmarks, through the package and the command. All is drawn from formulas.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import {
  align,
  fitLandmarks,
  init,
  mapPoints,
  registerStack,
  warpStack,
  writeImage,
} from "../../dist/index.js";
import { root } from "../../scripts/lib/shell.js";
import { runPython } from "../support/peers.js";
import { apply, draw, errorOf, landscape, pairOf, randoms, similarity } from "../support/pictures.js";
import { newProject } from "../support/project.js";
import { DEPTH, DRIFTS, SIZE, volumePages } from "../support/volumes.js";

await init();
const project = newProject();
const run = (line) =>
  spawnSync(process.execPath, [join(root, "dist/command.js"), ...line.split(" ")], {
    cwd: project.folder,
    encoding: "utf8",
  });
const scene = landscape(1);

test("each time has one motion, and its drift in depth is found and corrected", () => {
  const pages = volumePages();
  const results = registerStack(pages, { axes: `T, Z=${DEPTH}, C=2` });
  for (const [page, { motion, shiftZ }] of results.entries()) {
    const [x, y, z] = DRIFTS[Math.floor(page / (2 * DEPTH))];
    assert.ok(Math.hypot(motion.shiftX - x, motion.shiftY - y) < 0.05, `page ${page}`);
    assert.equal(shiftZ, z);
  }
  const aligned = warpStack(pages, results);
  const middle = 50 * SIZE.width + 60;
  for (const [page, { data }] of aligned.entries()) {
    const slice = (Math.floor(page / 2) % DEPTH) + results[page].shiftZ;
    if (slice < 0 || slice >= DEPTH) assert.ok(data.every(Number.isNaN));
    else assert.ok(Math.abs(data[middle] - pages[page % (2 * DEPTH)].data[middle]) < 20, `page ${page}`);
  }
});

test("volumes of a few waves, whose means match in many places, are placed rightly or refused", () => {
  const [depth, drifts] = [
    10,
    [
      [0, 0, 0],
      [3.1, -2.2, 2],
      [-4.3, 1.4, 1],
      [1.7, 4.2, -2],
    ],
  ];
  let placed = 0;
  for (let seed = 1; seed <= 12; seed++) {
    const random = randoms(seed);
    const waves = Array.from({ length: 8 }, () =>
      [0.8, 0.8, 2.4, 12].map((range) => range * (random() - 0.5)),
    );
    const shade = (x, y, z) =>
      waves.reduce((sum, [a, b, c, d]) => sum + 15 * Math.sin(a * x + b * y + c * z + d), 128);
    const pages = drifts.flatMap(([right, down, deeper]) =>
      Array.from({ length: depth }, (_, z) => draw(SIZE, (x, y) => shade(x - right, y - down, z - deeper))),
    );
    const results = registerStack(pages, { axes: `T, Z=${depth}` });
    for (const [time, [x, y, z]] of drifts.entries()) {
      const { motion, shiftZ } = results[time * depth];
      if (!motion || time === 0) continue;
      placed++;
      assert.ok(
        Math.hypot(motion.shiftX - x, motion.shiftY - y) < 0.5 && shiftZ === z,
        `seed ${seed}, time ${time}`,
      );
    }
  }
  assert.ok(placed > 0);
});

test("a volume of slanted fibres that never moves is not sheared", () => {
  const metadata = {
    axes: [
      ["T", 3],
      ["Z", 6],
    ],
  };
  for (const slant of [0.4, 1, 1.5, 3]) {
    const pages = Array.from({ length: 18 }, (_, page) => ({
      ...draw(SIZE, (x, y) => scene(x - slant * (page % 6), y)),
      metadata,
    }));
    for (const { motion, shiftZ } of registerStack(pages))
      assert.ok(Math.hypot(motion.shiftX, motion.shiftY, shiftZ) < 1e-3, `a slant of ${slant}`);
  }
});

test("the command saves a hyperstack that tifffile opens with its axes, calibration and values", async () => {
  project.write("plain.tif", (await writeImage(volumePages())).bytes);
  const python = (code) => runPython(`import json, numpy as np, tifffile\n${code}`, project.folder);
  python(`pages = tifffile.imread("plain.tif").reshape(${DRIFTS.length}, ${DEPTH}, 2, ${SIZE.height}, ${SIZE.width})
tifffile.imwrite("cells.tif", pages, imagej=True, resolution=(4, 4), metadata={"axes": "TZCYX", "spacing": 1.5, "unit": "um", "finterval": 30})
print(0)`);
  const { status, stderr } = run("align cells.tif -o out --mean");
  assert.deepEqual([status, /drift in depth is up to 2 slices/.test(stderr)], [0, true], stderr);
  assert.equal(run(`align plain.tif -o out --axes T,Z=${DEPTH},C=2`).status, 0);
  assert.equal(run("align plain.tif -o other --axes T,Z=7").status, 2);
  const opened = python(`file = tifffile.TiffFile("out/cells-aligned.tif")
saved, given, mean = file.asarray(), tifffile.imread("cells.tif"), tifffile.TiffFile("out/cells-mean.tif").series[0]
inner = (slice(1, -2), slice(None), slice(12, -12), slice(12, -12))
print(json.dumps([
    file.series[0].axes, saved.shape == given.shape, str(saved.dtype), file.pages[0].get_resolution(),
    [file.imagej_metadata[key] for key in ("spacing", "unit", "finterval")],
    bool((saved[0] == given[0]).all()), bool(np.abs(saved[(slice(None), *inner)] - given[0][inner].astype(float)).mean() < 5),
    bool((tifffile.imread("out/plain-aligned.tif") == saved).all()),
    mean.axes, bool(np.abs(mean.asarray() - given[0]).mean() < 5),
]))`);
  assert.deepEqual(opened, [
    "TZCYX",
    true,
    "uint16",
    [4, 4],
    [1.5, "um", 30],
    true,
    true,
    true,
    "ZCYX",
    true,
  ]);
});

test("each frame of a movie that bends has a bend, which mapPoints follows", () => {
  const source = (at, x, y) => [x + 0.5 * at * Math.sin(y / 20), y + 0.4 * at * Math.cos(x / 25)];
  const frames = [0, 1, 2, 3, 4].map((at) => draw(SIZE, (x, y) => scene(...source(at, x, y))));
  for (const [at, result] of registerStack(frames, { model: "deformable" }).entries()) {
    const [x, y] = source(at, ...mapPoints(result, [[40, 35]])[0]);
    assert.ok(result.model === "deformable" && Math.hypot(x - 40, y - 35) < 0.15, `frame ${at}`);
  }
});

test("counts on a large offset keep their detail, and every band is matched", () => {
  const frames = [0, 1.3, 2.6].map((shift) => draw(SIZE, (x, y) => scene(x - shift, y)).data);
  const counts = frames.map((data) => ({ ...SIZE, data: Uint32Array.from(data, (grey) => 3e9 + grey) }));
  const bands = frames.map((data) => ({
    ...SIZE,
    channels: 5,
    data: Float32Array.from([...data].flatMap((grey) => [1, 2, 3, 4, grey])),
  }));
  for (const images of [counts, bands])
    for (const { motion } of [registerStack(images)[2], align(images[0], images[2])])
      assert.ok(Math.abs(motion.shiftX - 2.6) < 0.05);
});

test("landmarks give a motion and show a slip, and the command fits or refines them", async () => {
  const truth = similarity(SIZE, { degrees: 30, scale: 1.1, shift: [4, -3] });
  const [fixed, moving] = pairOf(scene, SIZE, truth);
  const landmarks = [
    [20, 20],
    [100, 25],
    [60, 55],
    [25, 90],
    [105, 85],
  ].map((point) => [...point, ...apply(truth, ...point)]);
  assert.ok(errorOf(fitLandmarks(fixed, moving, landmarks).matrix, truth, SIZE) < 1e-6);
  landmarks[2][2] += 5.5;
  assert.ok(Math.abs(fitLandmarks(fixed, moving, landmarks, { model: "similarity" }).errors[2] - 5) < 1e-6);
  assert.throws(
    () => fitLandmarks(fixed, moving, landmarks.slice(0, 3), { model: "projective" }),
    /at least 4/,
  );

  for (const [name, image] of Object.entries({ fixed, moving }))
    project.write(`${name}.tif`, (await writeImage(image)).bytes);
  project.write("marks.csv", ["xFixed,yFixed,xMoving,yMoving", ...landmarks].join("\n"));
  const [fitted, refined] = ["-o a", "-o b --refine"].map((more) => {
    const [{ matrix }] = JSON.parse(
      run(`align fixed.tif moving.tif --landmarks marks.csv --json ${more}`).stdout,
    );
    return errorOf(matrix, truth, SIZE);
  });
  assert.ok(fitted > 0.5 && fitted < 2 && refined < 0.1, `${fitted} and ${refined}`);
});
