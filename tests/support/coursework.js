// An assignment with a part of each kind, and rules as textbooks write them.

const step = (body) => `function step({ x, gradient: g, stepSize: a, t, state, evaluate }) {
  const each = (f) => x.map((_, i) => f(i)), zeros = each(() => 0);
  ${body}
}`;

const adam = (update, beta2 = 0.999) =>
  step(`const [m0, v0] = state ?? [zeros, zeros], b = ${beta2};
    const m = each((i) => 0.9 * m0[i] + 0.1 * g[i]), v = each((i) => b * v0[i] + (1 - b) * g[i] ** 2);
    const [c1, c2] = [1 - 0.9 ** t, 1 - b ** t];
    return { x: each((i) => x[i] - ${update}), state: [m, v] };`);
const averaged = (update, sum) =>
  step(`const v = each((i) => ${sum.replace("OLD", "(state?.[i] ?? 0)")});
    return { x: each((i) => x[i] - a * g[i] / ${update}), state: v };`);

/** Each kind of rule, in the forms that Polyak, Sutskever, Bengio, Kingma and others gave it. */
export const RIGHT = {
  momentum: [
    step(
      "const v = each((i) => 0.9 * (state?.[i] ?? 0) + g[i]); return { x: each((i) => x[i] - a * v[i]), state: v };",
    ),
    step(
      "const v = each((i) => 0.9 * (state?.[i] ?? 0) - a * g[i]); return { x: each((i) => x[i] + v[i]), state: v };",
    ),
    step("return { x: each((i) => x[i] - a * g[i] + 0.9 * (x[i] - (state ?? x)[i])), state: x };"),
  ],
  nesterov: [
    step(`const old = state ?? zeros, ahead = evaluate(each((i) => x[i] + 0.9 * old[i])).gradient;
      const v = each((i) => 0.9 * old[i] - a * ahead[i]); return { x: each((i) => x[i] + v[i]), state: v };`),
    step(`const v = each((i) => 0.9 * (state?.[i] ?? 0) + g[i]);
      return { x: each((i) => x[i] - a * (g[i] + 0.9 * v[i])), state: v };`),
    step(
      `const y = each((i) => x[i] - a * g[i]); return { x: each((i) => y[i] + 0.9 * (y[i] - (state ?? x)[i])), state: y };`,
    ),
  ],
  adam: [
    adam("a * m[i] / c1 / (Math.sqrt(v[i] / c2) + 1e-8)"),
    adam("a * m[i] / c1 / Math.sqrt(v[i] / c2 + 1e-8)"),
    adam("a * Math.sqrt(c2) / c1 * m[i] / (Math.sqrt(v[i]) + 1e-8)"),
  ],
  adagrad: ["(Math.sqrt(v[i]) + 1e-8)", "Math.sqrt(v[i] + 1e-8)"].map((root) =>
    averaged(root, "OLD + g[i] ** 2"),
  ),
  rmsprop: ["(Math.sqrt(v[i]) + 1e-8)", "Math.sqrt(v[i] + 1e-8)"].map((root) =>
    averaged(root, "0.9 * OLD + 0.1 * g[i] ** 2"),
  ),
};

export const NEAR_MISSES = {
  momentum: [
    step(
      "const v = each((i) => 0.9 * (state?.[i] ?? 0) + 0.1 * g[i]); return { x: each((i) => x[i] - a * v[i]), state: v };",
    ),
    RIGHT.momentum[0].replace("a * v[i]", "0.1 * v[i]"),
    RIGHT.momentum[0].replace("g[i]", "g[0]"),
  ],
  nesterov: [
    RIGHT.momentum[0],
    "function step() { return { x: [0, 0] }; }",
    RIGHT.nesterov[1].replaceAll("0.9", "0.89"),
  ],
  adam: [
    adam("a * m[i] / (Math.sqrt(v[i]) + 1e-8)"),
    adam("a * m[i] / c1 / (Math.sqrt(v[i] / c2) + 1e-8)", 0.99),
    adam("a * m[i] / c1 / Math.sqrt(v[i] / c2)"),
    "function step( {",
  ],
  amsgrad: [RIGHT.adam[0]],
  adamw: [RIGHT.adam[0]],
  rmsprop: [RIGHT.adagrad[0]],
};

const LISTS =
  "function inputs(random, size) { return [Array.from({ length: size }, () => random() - 0.5)]; }";

export const ASSIGNMENT = {
  title: "Week 5",
  config: {
    seed: 1,
    problem: { kind: "surface", condition: 4 },
    optimizers: [{ kind: "sgd", stepSize: 0.05 }],
  },
  length: 20,
  controls: ["stepSize:0.01..1"],
  answer: "SECRET words",
  assignment: {
    variables: { c: { from: 3, to: 5, step: 0.01, sets: "condition" } },
    parts: [
      {
        kind: "rule",
        points: 4,
        question: "Write Nesterov's method.",
        reference: { kind: "nesterov" },
        solution: `${RIGHT.nesterov[0]} // SECRET`,
      },
      {
        kind: "function",
        name: "loss",
        question: "Sum the squares.",
        solution: "function loss(x) { return x.reduce((sum, v) => sum + v * v, 0); } // SECRET",
        inputs: `${LISTS} // SECRET`,
        race: { start: [1, 2], optimizers: [{ kind: "sgd", stepSize: 0.1 }], length: 30 },
      },
      {
        kind: "function",
        name: "slopes",
        check: "gradient",
        inputs: `${LISTS} const value = (x) => Math.exp(x[0]) * x.at(-1); // SECRET`,
      },
      {
        kind: "function",
        name: "draw",
        check: "samples",
        solution: "const draw = (k, random) => -Math.log(1 - random()) / k; // SECRET",
        inputs: "const inputs = (random, size) => [size]; // SECRET",
      },
      { kind: "goal", goal: 1e-3, solution: { stepSize: 1 } },
      {
        kind: "number",
        question: "What is the rate at a condition of {{c}}?",
        answer: "({{c}} - 1) / ({{c}} + 1)",
        tolerance: 1e-4,
      },
      { kind: "choice", options: ["Up", "Down"], answer: 2 },
      { kind: "words", points: 2, question: "Why?" },
    ],
  },
};
