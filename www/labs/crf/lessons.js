// The lessons on training a CRF.

/** @import { Optimizer } from "#config" */

/** @type {Optimizer[]} */
const DEMO = [{ kind: "sgd" }, { kind: "lbfgs" }];

/** Labels that alternate from pixel to pixel, so that neighbours should disagree. */
const FINE_CHESSBOARD = {
  width: 12,
  height: 12,
  shape: Array.from({ length: 144 }, (_, at) => (at + Math.floor(at / 12)) % 2),
};

/** @type {(stepSize?: number) => Optimizer[]} */
const batches = (stepSize) =>
  [1, 10, 100].map((batchSize) => ({
    kind: "sgd",
    label: `${batchSize} a step`,
    batchSize,
    ...(stepSize && { stepSize }),
  }));

/** @type {Optimizer[]} */
const LOSSES = [
  { kind: "sgd", label: "Likelihood", loss: "likelihood" },
  { kind: "sgd", label: "Pseudo-likelihood", loss: "pseudo" },
  { kind: "sgd", label: "Max-margin", loss: "maxMargin" },
  { kind: "sgd", label: "Contrastive", loss: "contrastive" },
];

/** @type {import("../../formats/lesson.js").Lesson[]} */
const LESSONS = [
  {
    id: "noisy-x",
    title: "The noisy X",
    question:
      "Five weights learn to clean up 100 noisy images. Is it better to step after each, or after all?",
    try: "Press Play, then drag the timeline back to 3 passes.",
    answer:
      "After 3 passes over the data SGD has made 300 rough steps and drawn the X, while L-BFGS has made 3 careful " +
      "ones and has not. The images are so alike that one says nearly as much as all. Given time, L-BFGS catches " +
      "up and ends lower, as Close-up shows. Lower negative log-likelihood means that the true labels look more probable.",
    config: { seed: 1, problem: { kind: "crf" }, optimizers: DEMO },
    length: 2000,
    controls: ["data", "noise", "imageCount", "heldOut"],
  },
  {
    id: "batch-size",
    title: "Batch size",
    question: "For the same work, is it better to make many rough steps, or a few exact ones?",
    try: "Play both set-ups.",
    answer:
      "With one step size, one image a step is far ahead: it makes 100 moves where the full batch makes one. A " +
      "larger batch is calmer, and can take a longer step. That wins back some ground, but not all, since the " +
      "curvature limits the step too.",
    config: { seed: 1, problem: { kind: "crf" }, optimizers: batches(1e-4) },
    controls: ["noise", "imageCount"],
    setups: [
      { label: "Same step" },
      {
        label: "Longer steps for larger batches",
        optimizers: batches().map((racer, index) => ({ ...racer, stepSize: [1e-4, 3e-4, 5e-4][index] })),
      },
    ],
  },
  {
    id: "data-size",
    title: "More data",
    question: "Does L-BFGS take longer to catch SGD when there are more images?",
    try: "Play each size, tick Close-up, and find where the upper curves cross.",
    answer:
      "L-BFGS makes about one step a pass, whatever the size, while SGD makes one an image. So the more images, " +
      "the further SGD gets in each pass, and the later the curves cross: by pass 5 with 10 images, near 10 " +
      "with 100, and later still with 300, where each pass is also 30 times the work.",
    config: { seed: 1, problem: { kind: "crf", imageCount: 10 }, optimizers: DEMO },
    length: 200,
    controls: ["imageCount", "noise"],
    setups: [
      { label: "10 images" },
      { label: "100 images", problem: { imageCount: 100 }, length: 2000 },
      { label: "300 images", problem: { imageCount: 300 }, length: 7200 },
    ],
  },
  {
    id: "hybrid",
    title: "The best of both",
    question: "SGD starts fast and L-BFGS ends well. Can one method do both?",
    try: "Press Play, and watch the hybrid's batch grow.",
    answer:
      "The hybrid is L-BFGS on a batch that grows from one image to all. SAG remembers each image's last gradient, " +
      "and meta-descent learns a step for each weight. After 4 passes all three are ahead of both SGD and " +
      "L-BFGS, and the hybrid needed no step size.",
    config: {
      seed: 1,
      problem: { kind: "crf" },
      optimizers: [...DEMO, { kind: "hybrid" }, { kind: "sag" }, { kind: "smd" }],
    },
    controls: ["noise", "imageCount"],
  },
  {
    id: "objectives",
    title: "What to minimize",
    question: "The likelihood needs costly inference. Do cheaper losses label as well?",
    try: "Play each set-up, and compare the weights.",
    answer:
      "All four get under 6% of the pixels wrong, though only the first descends the upper curve. An L2 penalty " +
      "pulls the weights towards 0. Keeping the model submodular, so that neighbours prefer to agree, lets a graph " +
      "cut decode it exactly. That costs nothing on the X, and a lot on a chessboard, where they should disagree.",
    config: { seed: 1, problem: { kind: "crf", heldOut: 20 }, optimizers: LOSSES },
    controls: ["l2", "project", "edgeFeatures", "data"],
    setups: [
      { label: "Four losses" },
      { label: "With L2", problem: { l2: 1000 } },
      {
        label: "Projection, on a chessboard",
        problem: { data: FINE_CHESSBOARD, edgeFeatures: "contrast" },
        optimizers: [
          { kind: "sgd", label: "Free" },
          { kind: "sgd", label: "Kept submodular", project: true },
        ],
      },
    ],
  },
];

/** @type {import("../../ui/course.js").Chapter[]} */
export const CHAPTERS = [{ order: 5, title: "Training a conditional random field", lessons: LESSONS }];
