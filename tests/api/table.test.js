// One small table, saved in the ways that people save tables, always reads the same.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init, readTable } from "../../dist/index.js";
import { saying } from "../support/races.js";

const EXPECTED = {
  columns: ["größe", "price", "kind"],
  rows: [
    [1.5, 1200, "a b"],
    [-0.25, null, "é"],
    [3, 45000.5, "a b"],
  ],
};
const PLAIN = "größe,price,kind\n1.5,1200,a b\n-0.25,,é\n3,45000.5,a b\n";
const GERMAN = "größe;price;kind\r\n1,5;1.200;a b\r\n-0,25;NA;é\r\n3;45.000,5;a b\r\n";

test("separators, decimal marks, encodings, titles and empty rows make no difference", async () => {
  for (const [name, source] of Object.entries({
    bytes: Buffer.from(PLAIN),
    "a file": new File([PLAIN], "table.csv"),
    "a byte-order mark": Buffer.from(`\ufeff${PLAIN}`),
    "UTF-16 with tabs": Buffer.from(`\ufeff${PLAIN.replaceAll(",", "\t")}`, "utf16le"),
    "German Excel": Buffer.from(GERMAN, "latin1"),
    "a separator line": `sep=;\n${GERMAN}`,
    "old line ends": PLAIN.replaceAll("\n", "\r"),
    "a title": `Prices, by size;;\nExported on;Monday;\n;;\n${GERMAN}`,
    "empty rows and columns, and a note": `\n${PLAIN.replaceAll("\n", ",\n,,,\n")}Source: the shop\n`,
    "units and totals": `${PLAIN.replace("\n", "\n(m),($),\n")}Total,46200.5,\n`,
    formatted: 'größe, price, kind\n150%,"$1,200", a b\n(0.25),#N/A,é\n3.0E+00,"45,000.50","a b"',
    "quoted decimal commas": 'größe,price,kind\n"1,5",1 200,a b\n"−0,25",,é\n3,"45 000,5",a b',
  })) {
    const { columns, rows } = await readTable(source);
    assert.deepEqual({ columns, rows }, EXPECTED, name);
  }
});

test("a header is found, or made up, without losing a row", async () => {
  for (const [text, columns, first] of [
    ["5.1,3.5,setosa\n4.9,3,setosa", ["Column 1", "Column 2", "Column 3"], [5.1, 3.5, "setosa"]],
    ["1,2\n2,4\n3,6", ["Column 1", "Column 2"], [1, 2]],
    [",x,y\n0,1.5,2\n1,2.5,7", ["Column 1", "x", "y"], [0, 1.5, 2]],
    ["town,2019,2020,2021\nUlm,5,9,2\nHof,1,1,4", ["town", "2019", "2020", "2021"], ["Ulm", 5, 9, 2]],
    ["x,y\n12 kg,2\n3,4\n5,6\n7,8", ["x", "y"], ["12 kg", 2]],
    ["sky,play\nsunny,no\nrain,yes", ["sky", "play"], ["sunny", "no"]],
  ]) {
    const table = await readTable(text);
    assert.deepEqual([table.columns, table.rows[0]], [columns, first], text);
  }
});

test("what is ambiguous, broken or too large is refused by its cause", async () => {
  for (const [source, ...words] of [
    ["x\ty\n1,234\t2", "1,234", "decimal"],
    ['x,y\n1,"2\n3,4', "row 2", "quotation mark"],
    ["x,y\n1,2\n3,4,5\n6,7", "row 3 has 3 cells"],
    ["x,y\n", "no rows"],
    [" \n", "empty"],
    [new File([Uint8Array.of(80, 75, 3, 4, 20, 0)], "book.xlsx"), "book.xlsx", "save it as CSV"],
    [`x,y\n${"1,2\n".repeat(200_001)}`, "200000 rows"],
    [Array(1002).fill(1).join(), "1000 features"],
    [42, "a file"],
  ]) {
    await assert.rejects(readTable(source), saying(...words));
  }
  assert.deepEqual((await readTable("x\ty\n1,234\t2", { decimal: "," })).rows, [[1.234, 2]]);
});

test("what was understood is given back, and each part of it can be overruled", async () => {
  const text = "Prices\nregion;price\nEU;1,5\nNA;NA\nAS;\nAF;2,5\nTotal;4";
  assert.deepEqual((await readTable(text)).understood, {
    encoding: "UTF-8",
    separator: ";",
    header: true,
    decimal: ",",
    missing: [
      { text: "NA", count: 1 },
      { text: "", count: 1 },
    ],
    skipped: [
      { row: 1, text: "Prices", reason: "note" },
      { row: 7, text: "Total;4", reason: "summary" },
    ],
  });
  const { rows } = await readTable(text, { header: false, skip: [1, 2, 3, 5, 6], missing: ["Total"] });
  assert.deepEqual(rows, [
    ["NA", "NA"],
    [null, 4],
  ]);
  await assert.rejects(readTable("0,1\n1.5,4.5\n2.5,7.5"), saying("row 1", "option header"));
  await assert.rejects(readTable(text, { delimiter: ";" }), saying("options.delimiter", "separator"));
  await assert.rejects(readTable(text, { decimal: ";" }), saying("options.decimal"));
});

test("a table of many cells of text is fitted, and gives weights and predictions in its own units", async () => {
  // The target is exactly 3 + 2 · size, and 5 more where the first answer is yes.
  const answers = (row) =>
    Array.from({ length: 22 }, (_, at) => (Math.sin(row * (at + 1.1)) > 0 ? "yes" : "no"));
  const features = Array.from({ length: 25_000 }, (_, row) => [row % 100, ...answers(row)]);
  const targets = features.map(([size, first]) => 3 + 2 * size + (first === "yes" ? 5 : 0));
  const data = { features, targets, names: ["size", "first"] };
  await init();
  const race = createRace({ problem: { kind: "fit", data }, optimizers: [{ kind: "newton" }] });
  race.step();
  const rounded = (values) => values.map((value) => Math.round(1e6 * value) / 1e6);
  const { weights } = race.runs[0];
  assert.deepEqual(race.weightNames.slice(0, 2), ["weight on size", "weight on first is yes"]);
  assert.deepEqual(rounded([weights[0], weights[1], weights.at(-1)]), [2, 5, 3]);
  assert.deepEqual(race.trace()[0].weights.at(-1), weights);
  assert.deepEqual(rounded([race.predict(0, [[200, ...Array(22).fill("Yes")]])[0].value]), [408]);
});
