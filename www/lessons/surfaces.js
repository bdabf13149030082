// The lessons on functions of two variables.

/** @import { Optimizer } from "#config" */

/** @type {Optimizer[]} */
const ADAGRAD = [
  { kind: "sgd", stepSize: 0.5 },
  { kind: "adagrad", stepSize: 1 },
];

/** @type {Optimizer[]} */
const THREE_STEPS = [
  { kind: "sgd", label: "Too small", stepSize: 0.001 },
  { kind: "sgd", label: "About right", stepSize: 0.5 },
  { kind: "sgd", label: "Too large", stepSize: 2.1 },
];

/** @type {import("./index.js").Lesson[]} */
export const SURFACE_LESSONS = [
  {
    id: "valley",
    title: "A long valley",
    question: "It is steep across and gentle along. How does a rule get down it quickly?",
    try: "Play each set-up.",
    notice:
      "SGD crawls along the floor. Momentum gathers speed, and swings from wall to wall. Nesterov takes its gradient " +
      "where it is about to land, so it brakes sooner and arrives first. Adagrad scales x and y separately, which " +
      "is ideal while the valley lies along an axis. Turn the valley, and it loses most of that lead; SGD does not notice.",
    config: {
      seed: 1,
      problem: { kind: "surface", shape: "valley" },
      optimizers: [
        { kind: "sgd", stepSize: 0.2 },
        { kind: "momentum", stepSize: 0.2 },
        { kind: "nesterov", stepSize: 0.2 },
      ],
    },
    length: 200,
    controls: ["shape", "condition", "angle", "gradientNoise"],
    presets: [
      { label: "Momentum and Nesterov" },
      {
        label: "Adagrad, straight",
        problem: { condition: 50, angle: 0, start: [-4, 2] },
        optimizers: ADAGRAD,
      },
      {
        label: "Adagrad, turned",
        problem: { condition: 50, angle: 45, start: [-4.243, -1.414] },
        optimizers: ADAGRAD,
      },
    ],
  },
  {
    id: "step-size",
    title: "The step size",
    question: "One rule, three step sizes. What goes wrong at each end?",
    try: "Play each set-up.",
    notice:
      "Too small a step crawls. Above 2, each step here overshoots by more than it gained, and the run blows up. " +
      "With noisy gradients even a good step stops improving, at a floor where the noise undoes each gain. A step " +
      "that shrinks over time goes under that floor.",
    config: { seed: 1, problem: { kind: "surface", shape: "valley", condition: 4 }, optimizers: THREE_STEPS },
    controls: ["gradientNoise", "condition", "shape"],
    presets: [
      { label: "Exact gradients" },
      {
        label: "Noise, and a schedule",
        problem: { gradientNoise: 0.5 },
        optimizers: [
          { kind: "sgd", label: "Constant", stepSize: 0.5 },
          { kind: "sgd", label: "Shrinking", stepSize: 0.5, schedule: { kind: "inverse", after: 10 } },
        ],
        length: 1000,
      },
    ],
  },
];
