// What we save, as Pillow, tifffile, GDAL, OpenCV and ITK read it.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  init,
  mapPoints,
  readImage,
  readImages,
  register,
  warp,
  writeImage,
  writeTransform,
} from "../../dist/index.js";
import { runPython } from "../support/peers.js";
import { fixture } from "../support/files.js";
import { draw, landscape, pairOf, shift, similarity } from "../support/pictures.js";
import { newProject } from "../support/project.js";

await init();
const project = newProject();
const python = (imports, expression) =>
  runPython(`import json, numpy as np\n${imports}\nprint(json.dumps(${expression}))`, project.folder);
const save = async (name, image) => project.write(name, (await writeImage(image)).bytes);
const inColour = (name) => readImage(fixture(name), { color: true });

test("Pillow opens aligned grey at full depth, in one channel", async () => {
  for (const name of ["12bit-in-16.png", "12bit-in-16.tif", "signed-16.tif"]) {
    const source = await inColour(name);
    await save(name, warp(source, shift(0, 1), { keepType: true }));
    const rows = python("from PIL import Image", `np.array(Image.open("${name}")).tolist()`);
    assert.deepEqual(rows.slice(0, -1).flat(), [...source.data.slice(source.width)], name);
  }
});

test("Pillow, OpenCV, ITK and tifffile read an aligned image of each usual kind, with its values", async () => {
  const expected = {};
  for (const [Type, channels, format] of [
    ...[Uint8Array, Uint16Array].map((Type) => [Type, 1]),
    [Uint8Array, 3],
    ...[Uint8Array, Uint16Array, Int16Array, Int32Array, Float32Array].map((Type) => [Type, 1, "tiff"]),
    [Uint8Array, 3, "tiff"],
  ]) {
    const data = Type.from({ length: 9 * 7 * channels }, (_, at) => (at * 2039) % 30011);
    const source = { width: 9, height: 7, channels, data, metadata: { format } };
    const { bytes, extension } = await writeImage(warp(source, shift(0, 1), { keepType: true }));
    const name = `${Type.name}-${channels}.${extension}`;
    project.write(name, bytes);
    expected[name] = Array(format ? 4 : 3).fill([...data.slice(9 * channels)]);
  }
  const readers = `import cv2, tifffile, SimpleITK as itk
from PIL import Image
def read(name):
    by_opencv = np.atleast_3d(cv2.imread(name, cv2.IMREAD_UNCHANGED))[..., :3][..., ::-1]
    all = [np.array(Image.open(name)), by_opencv, itk.GetArrayFromImage(itk.ReadImage(name))]
    all += [tifffile.imread(name)] if name.endswith("tif") else []
    return [np.atleast_3d(one)[:-1, :, :3].ravel().tolist() for one in all]`;
  assert.deepEqual(
    python(readers, `{name: read(name) for name in ${JSON.stringify(Object.keys(expected))}}`),
    expected,
  );
});

test("tifffile reads a stack with its axes", async () => {
  for (const [name, axes] of [
    ["imagej.tif", "TCYX"],
    ["ome.tif", "CZYX"],
  ]) {
    const pages = await readImages(fixture(`../kinds/${name}`));
    await save(
      name,
      pages.map((page) => warp(page, shift(1, 0), { onto: page })),
    );
    const found = python(
      `import tifffile\ns = tifffile.TiffFile("${name}").series[0]`,
      "[s.axes, s.shape, int(s.asarray()[2, 1, 0, 0])]",
    );
    assert.deepEqual(found, [axes, [3, 2, 19, 21], pages[5].data[1]]);
  }
});

test("GDAL finds each band of a GeoTIFF at its place on Earth, on an enlarged canvas too", async () => {
  const scene = await inColour("../kinds/six-bands.tif");
  await save("map.tif", warp(scene, shift(4, 3), { onto: scene, expand: true }));
  // The fixed image's pixels are 30 m wide, from (500000, 4000000). Its pixel (5, 6) now shows the pixel (9, 9).
  const sample = "next(f.sample([(500000 + 30 * 5.5, 4000000 - 30 * 6.5)])).tolist()";
  const found = python(
    'import rasterio\nf = rasterio.open("map.tif")',
    `[f.crs.to_epsg(), f.nodata, f.dtypes[5], ${sample}]`,
  );
  const at = 6 * (9 * scene.width + 9);
  assert.deepEqual(found, [32633, -9999, "int16", [...scene.data.slice(at, at + 6)]]);
});

test("GDAL finds a GeoTIFF at its place on Earth after it has been turned onto a plain picture", async () => {
  const scene = await inColour("../kinds/six-bands.tif");
  const matrix = similarity(scene, { degrees: 30, scale: 1.5 });
  await save("turned.tif", warp(scene, matrix, { onto: { width: 21, height: 19 } }));
  const [epsg, x, y] = python(
    'import rasterio\nf = rasterio.open("turned.tif")',
    "[f.crs.to_epsg(), *map(float, f.xy(6, 5))]",
  );
  const [[column, row]] = mapPoints(matrix, [[5, 6]]);
  assert.equal(epsg, 32633);
  assert.ok(Math.hypot(x - 500000 - 30 * (column + 0.5), y - 4000000 + 30 * (row + 0.5)) < 1e-6);
});

test("ITK and OpenCV apply a saved motion as we do", async () => {
  const [size, scene] = [{ width: 320, height: 280 }, landscape(4, 5)];
  const pairs = {
    similarity: pairOf(scene, size, similarity(size, { degrees: 25, scale: 1.1 })),
    projective: pairOf(scene, size, [
      [0.95, 0.06, 4],
      [-0.03, 1.02, -3],
      [0.0006, -0.0003, 1],
    ]),
    deformable: [
      draw(size, scene),
      draw(size, (x, y) => scene(x + 5 * Math.sin(y / 40), y + 5 * Math.sin(x / 45))),
    ],
  };
  const points = [
    [0, 0],
    [319, 279],
    [100, 37],
    [211, 190],
  ];
  for (const [model, [fixed, moving]] of Object.entries(pairs)) {
    const result = register(fixed, moving, { model });
    for (const format of ["json", "itk", "map"]) {
      const { bytes, extension } = await writeTransform(result, { format });
      project.write(`motion.${extension}`, bytes);
    }
    const byItk = python(
      'import SimpleITK\nt = SimpleITK.ReadTransform("motion.tfm")',
      `[t.TransformPoint(p) for p in ${JSON.stringify(points)}]`,
    );
    // A bend is not smooth where its grid ends, so a spline misses it by a few hundredths at the corners.
    mapPoints(result, points).forEach(([x, y], k) =>
      assert.ok(Math.hypot(x - byItk[k][0], y - byItk[k][1]) < 0.05, model),
    );

    await save("moving.tif", moving);
    const start =
      'import cv2, numpy\nmoving = cv2.imread("moving.tif", -1)\nsaved = json.load(open("motion.json"))\nmatrix = saved["matrix"]';
    const calls = [
      'cv2.remap(moving, *cv2.imreadmulti("motion.tif", flags=-1)[1], cv2.INTER_LINEAR)',
      ...(result.bend ? [] : ['eval(saved["opencv"])']),
    ];
    const ours = warp(moving, result, { interpolation: "linear" }).data.slice(
      140 * 320 + 60,
      140 * 320 + 260,
    );
    for (const call of calls) {
      // Some of OpenCV's versions round a place to a 32nd of a pixel.
      python(start, `${call}[140, 60:260].tolist()`).forEach((value, k) =>
        assert.ok(Math.abs(value - ours[k]) < 0.6, call),
      );
    }
  }
});
