// The command on files that tifffile and Pillow write. They, OpenCV and ITK then read what it saves.
// Frame k of each movie shows one scene, moved k pixels to the right and 2k down, so the right values are known exactly.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/lib/shell.js";
import { runPython } from "../support/peers.js";
import { newProject } from "../support/project.js";

const project = newProject();
const START = `
import cv2, json, os, numpy as np, tifffile
from PIL import Image
def scene(seed):
    blurred = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(200, 200)), None, 2)
    return np.round(2000 + 400 * blurred / blurred.std()).astype("u2")
def movie(seed=1, count=4, width=128):
    return np.stack([scene(seed)[30 - 2 * k :, 30 - k :][:112, :width] for k in range(count)])
def two_channels(seed=1, **size):
    return np.stack([movie(seed, **size), movie(seed + 1, **size) // 2], 1)
def is_still(saved, frames):
    inner = (saved.astype(float) - frames[0])[..., 4:-20, 4:-12]
    return bool(saved.shape == frames.shape and np.abs(inner).mean() < 4)
`;
const python = (code) => runPython(START + code, project.folder);
const make = (code) => python(`${code}\nprint(0)`);
function run(line) {
  const words = [join(root, "dist/command.js"), "align", ...line.split(" ")];
  const { status, stderr } = spawnSync(process.execPath, words, { cwd: project.folder, encoding: "utf8" });
  assert.equal(status, 0, stderr);
}

test("the values of a file that shows zero as white come back as they were stored, with that flag", () => {
  const kinds =
    '[("u2", "ImageJ=1.53t\\nimages=4\\n"), ("f4", "ImageJ=1.53t\\nimages=4\\n"), ("u2", "A scan")]';
  make(`for k, (kind, text) in enumerate(${kinds}):
    tifffile.imwrite(f"white{k}.tif", movie().astype(kind), photometric="miniswhite", description=text, metadata=None)`);
  for (const k of [0, 1, 2]) run(`white${k}.tif -o out`);
  const found = python(`files = [tifffile.TiffFile(f"out/white{k}-aligned.tif") for k in range(3)]
print(json.dumps([[f.pages[0].photometric, is_still(f.asarray(), movie()), bool((f.asarray()[0] == movie()[0]).all())] for f in files]))`);
  assert.deepEqual(found, Array(3).fill([0, true, true]));
});

test("OME's planes are put in their stated order, and its series stay apart", () => {
  make(`data = "".join(f'<TiffData IFD="{4 * c + t}" FirstC="{c}" FirstT="{t}"/>' for c in range(2) for t in range(4))
xml = tifffile.OmeXml()
xml.addimage("u2", (4, 2, 112, 128), (8, 1, 1, 112, 128, 1), axes="TCYX")
xml = xml.tostring().replace('<TiffData IFD="0" PlaneCount="8"/>', data)
tifffile.imwrite("order.ome.tif", two_channels().swapaxes(0, 1).reshape(8, 112, 128), description=xml, metadata=None)
assert (tifffile.imread("order.ome.tif") == two_channels()).all()
with tifffile.TiffWriter("places.ome.tif") as file:
    file.write(two_channels(), metadata={"axes": "TCYX", "Name": "A1"})
    file.write(movie(5, 5, 100), metadata={"axes": "TYX", "Name": "B2", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5})`);
  run("order.ome.tif -o out");
  run("places.ome.tif -o out");
  const found = python(`file = tifffile.TiffFile("out/places-aligned.tif")
all = [*tifffile.TiffFile("out/order-aligned.tif").series, *file.series]
truth = [two_channels(), two_channels(), movie(5, 5, 100)]
size = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"][1]["Pixels"]["PhysicalSizeX"]
print(json.dumps([size, *[[s.kind, s.name, s.axes, is_still(s.asarray(), t)] for s, t in zip(all, truth, strict=True)]]))`);
  assert.deepEqual(found, [
    0.5,
    ["ome", "Image0", "TCYX", true],
    ["ome", "A1", "TCYX", true],
    ["ome", "B2", "TYX", true],
  ]);
});

test("each file of a folder is saved with all its pages, and with the names of its channels", () => {
  make(`for name in ["channels", "planes", "parts"]: os.mkdir(name)
for k, frame in enumerate(two_channels()):
    tifffile.imwrite(f"channels/c{k}.tif", frame, imagej=True, metadata={"axes": "CYX"})
    tifffile.imwrite(f"planes/p{k}.ome.tif", frame[0], metadata={"axes": "YX", "Channel": {"Name": ["DAPI"]}})
for k in range(2): tifffile.imwrite(f"parts/m{k}.tif", movie(count=10)[5 * k :][:5])`);
  for (const folder of ["channels", "planes", "parts"]) run(`${folder} -o out`);
  const found =
    python(`saved = lambda stem, count: [tifffile.imread(f"out/{stem}{k}-aligned.tif") for k in range(count)]
print(json.dumps([
    is_still(np.stack(saved("c", 4)), two_channels()), tifffile.TiffFile("out/c3-aligned.tif").series[0].axes,
    is_still(np.concatenate(saved("m", 2)), movie(count=10)),
    tifffile.xml2dict(tifffile.TiffFile("out/p3-aligned.tif").ome_metadata)["OME"]["Image"]["Pixels"]["Channel"]["Name"],
]))`);
  assert.deepEqual(found, [true, "CYX", true, "DAPI"]);
});

test("a file of a data set that is spread over many is described by itself", () => {
  make(`os.mkdir("spread")
named = lambda t, c: f'<TiffData FirstT="{t}" FirstC="{c}" IFD="{c}"><UUID FileName="s{t}.ome.tif">urn:uuid:{t}</UUID></TiffData>'
for t, frame in enumerate(two_channels()):
    xml = tifffile.OmeXml(UUID=f"urn:uuid:{t}")
    xml.addimage("u2", (4, 2, 112, 128), (8, 1, 1, 112, 128, 1), axes="TCYX", Channel={"Name": ["GFP", "RFP"]})
    xml = xml.tostring().replace('<TiffData IFD="0" PlaneCount="8"/>', "".join(named(t, c) for t in range(4) for c in range(2)))
    tifffile.imwrite(f"spread/s{t}.ome.tif", frame, description=xml, metadata=None)`);
  run("spread -o out");
  const found = python(`files = [tifffile.TiffFile(f"out/s{t}-aligned.tif") for t in range(4)]
print(json.dumps([is_still(np.stack([f.asarray() for f in files]), two_channels()), files[2].series[0].axes, "RFP" in files[2].ome_metadata]))`);
  assert.deepEqual(found, [true, "CYX", true]);
});

test("masks keep their labels and their depth, as Pillow reads them", () => {
  const names = ["twins.png", "clear.png", "fax.tif", "bit.png"];
  make(`labels = (movie() // 300 % 4).astype("u1")
Image.fromarray(80 * labels[0]).save("labels.png")
Image.fromarray(movie()[0] > 2000).save("bits.png")
for name, palette, more in [("twins", [0, 80, 240, 240], {}), ("clear", [0, 80, 160, 240], {"transparency": 0})]:
    image = Image.fromarray(labels[3])
    image.putpalette([shade for grey in palette for shade in (grey, grey, grey // 2)])
    image.save(f"{name}.png", **more)
Image.fromarray(movie()[3] > 2000).save("fax.tif", compression="group4")
Image.fromarray(movie()[3] > 2000).save("bit.png")`);
  run("labels.png twins.png clear.png -o out --model translation");
  run("bits.png fax.tif bit.png -o out --model translation");
  const found = python(`truth = 2 * [movie()[0] // 300 % 4] + 2 * [movie()[0] > 2000]
saved = [Image.open("out/" + name.replace(".", "-aligned.")) for name in ${JSON.stringify(names)}]
print(json.dumps([[one.mode, bool((np.array(one) == t)[:-8, :-8].all())] for one, t in zip(saved, truth)]))`);
  assert.deepEqual(
    found,
    [..."PP11"].map((mode) => [mode, true]),
  );
});

test("ITK resamples the files as they are, whatever resolution or orientation they state", () => {
  make(`fixed = (movie()[0] // 16).astype("u1")
turned = cv2.warpAffine(scene(1), cv2.getRotationMatrix2D((90, 90), 12, 1), (200, 200), flags=cv2.INTER_CUBIC)
moving = Image.fromarray((turned[20:170, 20:180] // 16).astype("u1"))
Image.fromarray(fixed).save("fixed.tif", dpi=(72, 72))
moving.save("dpi.tif", dpi=(300, 150))
moving.save("chunk.png", dpi=(300, 300))
tifffile.imwrite("microns.tif", np.array(moving), imagej=True, resolution=(4, 4), metadata={"unit": "um"})
exif = Image.Exif()
exif[274] = 6
moving.transpose(Image.ROTATE_90).save("phone.jpg", exif=exif, dpi=(200, 100), quality=98)`);
  const names = ["dpi.tif", "chunk.png", "microns.tif", "phone.jpg"];
  const ways = { affine: "", bent: " --model deformable", wide: " --expand" };
  for (const [folder, more] of Object.entries(ways))
    run(`fixed.tif ${names.join(" ")} -o ${folder} --transform itk${more}`);
  const found = python(`import glob, SimpleITK as itk
def agreement(folder, name):
    stem = f"{folder}/{name.split('.')[0]}"
    [ours] = glob.glob(stem + "-aligned.*")
    grid = itk.ReadImage(ours if folder == "wide" else "fixed.tif", itk.sitkFloat32)
    theirs = itk.GetArrayFromImage(itk.Resample(itk.ReadImage(name, itk.sitkFloat32), grid, itk.ReadTransform(stem + "-transform.tfm")))
    ours = np.array(Image.open(ours))
    both = (theirs > 20) & (ours > 20)
    return bool(both.mean() > 0.5 and np.corrcoef(theirs[both], ours[both])[0, 1] > 0.99)
print(json.dumps({f"{folder} {name}": agreement(folder, name) for folder in ${JSON.stringify(Object.keys(ways))} for name in ${JSON.stringify(names)}}))`);
  assert.deepEqual(
    Object.keys(found).filter((key) => !found[key]),
    [],
  );
});

test("on an enlarged canvas, OpenCV gives the saved image from the saved matrix", () => {
  make(`Image.fromarray(movie()[0]).save("first.png")
tifffile.imwrite("last.tif", movie(count=12)[11], imagej=True, resolution=(2, 2), metadata={"unit": "um"})`);
  run("first.png last.tif -o out --expand");
  const found = python(`import numpy
saved, moving, file = json.load(open("out/last-matrix.json")), tifffile.imread("last.tif"), tifffile.TiffFile("out/last-aligned.tif")
matrix = saved["matrix"]
difference = np.abs(eval(saved["opencv"]).astype(float) - file.asarray())
print(json.dumps([saved["origin"], bool(np.quantile(difference, 0.9) < 5), file.pages[0].resolution, file.imagej_metadata["unit"]]))`);
  assert.deepEqual(found, [[-11, -22], true, [2, 2], "um"]);
});
