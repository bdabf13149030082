// Links, saved files and CSV, against Node's own zlib and a CSV parser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync, inflateSync } from "node:zlib";
import { csvParseRows } from "d3-dsv";
import { createRace, init } from "../../dist/index.js";
import { writeCsv } from "../../www/formats/csv.js";
import { LARGEST_FILE, readFile, writeFile } from "../../www/formats/file.js";
import { readLesson } from "../../www/formats/lesson-file.js";
import { forLink, parseFragment, readLink, withParameters, writeLink } from "../../www/formats/link.js";
import { withBrackets } from "../../www/formats/migrate.js";
import { elementSnippet, isPrivate, readInlineLesson, releaseIn } from "../../www/formats/snippets.js";
import { readNumber } from "../../www/ui/words.js";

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
    [packed({ config }).replace("1.", "4."), /newer Descent Lab/],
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
    [fileOf(text.replace('"version":3', '"version":4')), /newer Descent Lab/],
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

test("a link keeps a typed plot, its rates and a zoom whole", () => {
  const shown = {
    "view.plot": "(f - fstar)/2.",
    "view.rates": "1/t; 0.9^t + 1",
    "view.zoom": "0.25",
    "view.sweep": "set.radius",
  };
  for (const [key, value] of Object.entries(shown))
    for (const tail of ["", ".", ").", ",", "?utm_source=x", "&utm_source=x"]) {
      const link = withParameters("#lesson=valley", { [key]: value }) + tail;
      assert.equal(parseFragment(link).parameters[key], value, link);
    }
  assert.equal(parseFragment("#lesson=valley&view.zoom=0.5.").parameters["view.zoom"], "0.5");
});

test("a link opens as chat programs leave it", async () => {
  const hash = await writeLink({ config });
  const tails = [".", ")", ").", ",", "?utm_source=x", "&utm_source=x", "%29", "%20", ">", "?fbclid=a=b"];
  for (const [link, value] of [
    [hash, hash.slice(8)],
    ["#lesson=noisy-x", "noisy-x"],
  ]) {
    for (const left of [link, link.replace("=", "%3D"), link.replace("=", "%3d")]) {
      for (const tail of ["", ...tails]) assert.equal(parseFragment(left + tail).value, value, left + tail);
    }
  }
  assert.equal(parseFragment("#align.").name, "align");
  assert.deepEqual(
    await readLink(parseFragment(`#config=${encodeURIComponent(JSON.stringify(config))}).`).value),
    { config },
  );
});

test("code in a lesson or its set-ups never travels in a link, nor does a student's name", async () => {
  const lesson = { title: "Mine", config, setups: [{ label: "A", optimizers: [custom] }] };
  for (const experiment of [
    { config, lesson },
    { config, course: [lesson] },
  ]) {
    assert.equal(forLink(experiment).carried, undefined);
    await assert.rejects(readLink(packed(experiment)), /holds code/);
  }
  assert.equal(forLink({ config, response: { name: "Ada" } }).carried.response, undefined);
});

const LESSON = String.raw`---
title: Steps
question: 'Is $\eta = 2$ safe? Try: it'
config:
  problem: { kind: surface }
  optimizers: [{ kind: sgd, stepSize: 1e-3 }]
---

One line.

    Indented code
`;

test("a lesson file reads the same with CRLF, or indented as in a page", () => {
  const wanted = {
    title: "Steps",
    question: String.raw`Is $\eta = 2$ safe? Try: it`,
    config: { problem: { kind: "surface" }, optimizers: [{ kind: "sgd", stepSize: 0.001 }] },
    text: "One line.\n\n    Indented code",
  };
  for (const source of [
    LESSON,
    LESSON.replaceAll("\n", "\r\n"),
    `\n${LESSON.replace(/^(?=.)/gm, "      ")}    `,
  ])
    assert.deepEqual(readLesson(source), wanted);
});

test("a lesson file is refused with its cause", () => {
  const causes = [
    ["Just words", /starts with a header/],
    [LESSON.replaceAll("'", ""), /line 3 is not YAML.*single quotes/],
    [LESSON.replace("title:", "titel:"), /"titel" is an unknown member.*title/],
    [LESSON.replace("title: Steps", "title: Steps\nversion: 4"), /newer Descent Lab/],
    [LESSON.replace("title: Steps", "title: Steps\nhomework: { goal: 1 }"), /needs a length, and a seed/],
    [LESSON.replace("title: Steps", "title: Steps\nview: { a: &a [1], b: [*a, *a] }"), /anchors/],
  ];
  for (const [source, cause] of causes) assert.throws(() => readLesson(source), cause);
});

test("no text in a lesson can end the script that holds it in a snippet", () => {
  const text = String.raw`</script><img src=x> <!-- <\/script> </SCRIPT >`;
  const lesson = { title: text, config, text };
  const snippet = elementSnippet({ config, lesson }, "https://site.example/");
  assert.equal(snippet.match(/<\/script|<!--/gi).length, 2, "the library's tag and the lesson's own end");
  assert.deepEqual(readInlineLesson(snippet.match(/markdown">(.*)<\/script>/s)[1]), lesson);
});

test("a snippet of an instructor's lesson holds the edits that were made to its race", () => {
  const lesson = { title: "Mine", config };
  const attributeOf = (config) => elementSnippet({ config, lesson }, "/").match(/config='(.*?)'/)?.[1];
  assert.equal(attributeOf(config), undefined);
  assert.equal(JSON.parse(attributeOf({ ...config, seed: 77 })).seed, 77);
});

test("the folder of a release is the same however it is typed", () => {
  for (const end of ["", "/", "/index.html", "/index.html#lesson=grab", "/descent-lab.js", "/?x=1", "/ "])
    assert.equal(releaseIn(`https://site.example/v0.2.0${end}`), "https://site.example/v0.2.0/");
});

test("numbers are read as people type them, and one that is ambiguous is not", () => {
  const read = {
    "0,5": 0.5,
    "90%": 0.9,
    " 7,5 % ": 0.075,
    "−2": -2,
    "1e-3": 0.001,
    "0,001": 0.001,
    "1,234.5": 1234.5,
    "1,000,000": 1e6,
  };
  for (const [text, value] of Object.entries(read)) assert.equal(readNumber(text), value, text);
  for (const text of ["1,000", "", " ", "%", "1,2,3", "steep", "Infinity"])
    assert.equal(readNumber(text), undefined, text);
});

// The expected values follow the grammar in the manual of release 0.2.0.
test("a formula of format 2 keeps the reading that it had", async () => {
  await init();
  const [x, y] = [0.7, 0.4];
  for (const [formula, value] of Object.entries({
    "e^2x + y": Math.E ** 2 * x + y,
    "z = x^1/2 - √2y": x / 2 - Math.SQRT2 * y,
    "sin x/2 + sin x y": Math.sin(x) / 2 + Math.sin(x * y),
    "ln (x + y)^2 + |cos 2x|y": Math.log(x + y) ** 2 + Math.abs(Math.cos(2 * x)) * y,
  })) {
    const config = { problem: { kind: "surface", formula, start: [x, y] }, optimizers: [{ kind: "sgd" }] };
    const read = await readFile(fileOf(JSON.stringify({ format: "descent-lab", version: 2, config })));
    const race = createRace(read.config);
    assert.ok(
      Math.abs(race.measure()[0].value - value) < 1e-12,
      `${formula} became ${read.config.problem.formula}`,
    );
    race.free();
  }
  const plain = "(1 - x)^2 + 100(y - x^2)^2 + sin(x)";
  assert.equal(withBrackets(plain), plain);
});
