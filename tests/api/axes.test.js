// The range of a chart's axis. A range is right if it holds the curve.

import assert from "node:assert/strict";
import { test } from "node:test";
import { rangeOf } from "../../www/ui/draw/axes.js";

test("a linear axis shows a curve that stays at zero, as the drift of a steady stack does", () => {
  const { range, isLog } = rangeOf([[0, 0, 0]], undefined, true);
  assert.ok(!isLog && range[0] < 0 && range[1] > 0);
});
