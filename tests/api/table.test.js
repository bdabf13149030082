// One small table, saved in the ways that people save tables, always reads the same.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readTable } from "../../dist/index.js";
import { firstChoice, settingsOf } from "../../www/labs/fit/table.js";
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
    assert.deepEqual(await readTable(source), EXPECTED, name);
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

test("the page predicts the last column, and leaves out row numbers and names", async () => {
  const table = await readTable(
    "id,name,age,sex,lived\n1,Ann,30,f,yes\n2,Bo,4,m,no\n3,Cy,51,m,no\n4,Di,22,f,yes",
  );
  const { model, data } = settingsOf(firstChoice("people.csv", table), "linear");
  assert.deepEqual(
    [model, data.names, data.targetName, data.features[0]],
    ["logistic", ["age", "sex"], "lived", [30, "f"]],
  );
});
