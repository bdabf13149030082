// Links, saved files and CSV, against Node's own zlib and a CSV parser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync, inflateSync } from "node:zlib";
import { csvParseRows } from "d3-dsv";
import { writeCsv } from "../../www/formats/csv.js";
import { LARGEST_FILE, readFile, writeFile } from "../../www/formats/file.js";
import { forLink, readLink, writeLink } from "../../www/formats/link.js";
import { isPrivate } from "../../www/formats/snippets.js";

const config = {
  seed: 1,
  problem: { kind: "surface" },
  optimizers: [{ kind: "sgd", label: "é & <b> 😀 #%+" }],
};
const custom = { kind: "custom", code: "function step({ x }) { return { x }; }" };
const packed = (value) =>
  `1.${deflateSync(typeof value === "string" ? value : JSON.stringify(value)).toString("base64url")}`;
const fileOf = (...parts) => new File(parts, "week4.json");

test("a link is the experiment in zlib and base64url", async () => {
  const data = (await writeLink({ config, length: 7 })).replace("#config=", "");
  assert.deepEqual(JSON.parse(inflateSync(Buffer.from(data.slice(2), "base64url"))), { config, length: 7 });
  assert.deepEqual(await readLink(packed({ config })), { config });
  assert.deepEqual(await readLink(JSON.stringify(config)), { config });
});

test("a link cut at any place is refused", async () => {
  const data = packed({ config });
  for (let end = 0; end < data.length; end++)
    await assert.rejects(readLink(data.slice(0, end)), /cannot be opened/);
});

test("a link is refused with its cause", async () => {
  const causes = [
    [packed({ config }).replace("1.", "2."), /newer Descent Lab/],
    [packed(" ".repeat(5e7)), /unpacks to over/],
    ["1." + "A".repeat(100_000), /characters long/],
    [packed({ config: { ...config, optimizers: [custom] } }), /holds code/],
    [
      packed({ config: { ...config, changes: [{ racer: 0, iteration: 1, set: { code: "1" } }] } }),
      /holds code/,
    ],
    [packed({ config, panels: ["curve"] }), /panels must be some of: .*curves/],
    [packed(`{"config":{},"__proto__":{}}`), /unknown member/],
    [packed("null"), /no config/],
  ];
  for (const [data, cause] of causes) await assert.rejects(readLink(data), cause);
});

test("a link leaves out code with its changes, and says so", () => {
  const changes = [0, 1].map((racer) => ({ racer, iteration: 5, set: { stepSize: racer + 1 } }));
  const { carried, warning } = forLink({
    config: { ...config, optimizers: [custom, { kind: "adam" }], changes },
  });
  assert.deepEqual(carried.config.optimizers, [{ kind: "adam" }]);
  assert.deepEqual(carried.config.changes, [{ racer: 0, iteration: 5, set: { stepSize: 2 } }]);
  assert.match(warning, /Code never travels/);
});

test("a file keeps every pixel, those with no data too, also with a BOM and CRLF", async () => {
  const image = { width: 2, height: 2, data: Float32Array.of(0.1, NaN, 3e-20, 65535) };
  const text = writeFile({
    config: { ...config, problem: { kind: "registration", images: { fixed: image, moving: image } } },
  });
  const resaved = `\uFEFF${JSON.stringify(JSON.parse(text), null, 2).replaceAll("\n", "\r\n")}`;
  for (const content of [text, resaved]) {
    const { data } = (await readFile(fileOf(content))).config.problem.images.moving;
    assert.deepEqual(Float32Array.from(data), image.data);
  }
});

test("a file is refused with its name and cause", async () => {
  const text = writeFile({ config });
  const causes = [
    [fileOf(""), /week4.json cannot be opened: it is empty/],
    [fileOf(text.slice(0, 60)), /damaged/],
    [fileOf(Buffer.from(`\uFEFF${text}`, "utf16le")), /UTF-8/],
    [fileOf(Buffer.from(text.replace("😀", ""), "latin1")), /UTF-8/],
    [
      fileOf(writeFile({ config: { optimizers: [custom], changes: 7 } })),
      /changes must be a list of objects/,
    ],
    [fileOf(writeFile({ config: { optimizers: [custom, null] } })), /optimizers must be a list of objects/],
    [fileOf("[1]"), /not a Descent Lab experiment/],
    [fileOf(text.replace('"version":1', '"version":2')), /newer Descent Lab/],
    [{ size: LARGEST_FILE + 1 }, /over the limit/],
  ];
  for (const [file, cause] of causes) await assert.rejects(readFile(file), cause);
});

test("text stays text in a CSV, and numbers stay numbers", () => {
  const labels = ["=1+1", "+x", "-x", "@x", "\t=1", 'a "b", c\nd'];
  const [row] = csvParseRows(writeCsv([[...labels, -1.5, null]]));
  assert.deepEqual(row, ["'=1+1", "'+x", "'-x", "'@x", "'\t=1", labels[5], "-1.5", ""]);
});

test("addresses that students cannot reach are known", () => {
  const hidden = [
    "http://localhost:8080/",
    "http://127.0.0.1/",
    "http://192.168.1.4/",
    "http://172.20.0.1/",
    "http://[::1]/",
    "http://my-laptop/",
    "http://lab.local/",
    "file:///lab/",
  ];
  const open = ["https://someone.github.io/descent-lab/", "https://10.uni.edu/", "http://172.32.0.1/"];
  assert.deepEqual(
    [...hidden, ...open].filter((address) => isPrivate(new URL(address))),
    hidden,
  );
});
