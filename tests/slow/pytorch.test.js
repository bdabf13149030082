// The code that `race.pytorch` gives, run by PyTorch itself.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { pythonWith } from "../../scripts/lib/python.js";

await init();
const STEPS = 80;
const PROBLEM = { kind: "surface", formula: "(1 - x)^2 + 3(y - x^2)^2", start: [-1.2, 1] };
const RULES = ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adadelta", "adam", "adamw", "amsgrad"];
const UNUSUAL = [
  { kind: "nesterov", momentum: 0 },
  { kind: "nesterov", momentum: 0.5 },
  { kind: "adam", beta1: 0, beta2: 0.5, epsilon: 0.1 },
  { kind: "adamw", weightDecay: 2 },
];
const SCHEDULES = [
  { kind: "constant" },
  { kind: "constant", warmup: 10 },
  { kind: "inverse", after: 7 },
  { kind: "step", after: 20, factor: 0.1 },
  { kind: "step", after: 20, factor: 0 },
  { kind: "cosine", after: 60, warmup: 5 },
];

const FOLLOW = `
import json, sys, torch
def path(code):
    model = torch.nn.ParameterList(torch.tensor(at, dtype=torch.float64) for at in [-1.2, 1.0])
    scope, (x, y) = {"model": model}, model
    exec(code, scope)
    for _ in range(${STEPS}):
        scope["step"](lambda: (1 - x) ** 2 + 3 * (y - x**2) ** 2)
        yield [x.item(), y.item()]
print(json.dumps([list(path(code)) for code in json.load(sys.stdin)]))`;

test("PyTorch follows the path of every rule and schedule that is offered", () => {
  const racers = [...RULES.map((kind) => ({ kind })), ...UNUSUAL].flatMap((rule) =>
    SCHEDULES.map((schedule) => ({ ...rule, schedule })),
  );
  const races = racers.map((racer) => createRace({ problem: PROBLEM, optimizers: [racer] }));
  const python = process.env.PYTHON ?? pythonWith("torch", ["torch", "numpy"]);
  const input = JSON.stringify(races.map((race) => race.pytorch(0)));
  const paths = JSON.parse(execFileSync(python, ["-c", FOLLOW], { input, encoding: "utf8" }));
  for (const [index, race] of races.entries()) {
    for (const [x, y] of paths[index]) {
      race.step();
      const [ownX, ownY] = race.runs[0].params;
      assert.ok(Math.hypot(x - ownX, y - ownY) < 1e-9, JSON.stringify(racers[index]));
    }
  }
});
