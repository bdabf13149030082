// The lessons on fitting a model to data.

import { SGD, md } from "../rules.js";

/** @import { Optimizer } from "#config" */
/** @import { Lesson } from "../../formats/lesson.js" */

/** Each has about the step that gets it near the best line soonest. @type {Optimizer[]} */
const BATCHES = [
  { kind: "sgd", label: "Mini-batch", batchSize: 10, stepSize: 0.5, sampling: "shuffled" },
  { kind: "sgd", label: "One row", batchSize: 1, stepSize: 0.2, sampling: "shuffled" },
  { kind: "sgd", label: "All rows", batchSize: 100, stepSize: 1 },
];

/** @type {Lesson} */
const LINE_FIT = {
  id: "line-fit",
  title: "Fitting a line",
  question: "A line is fitted to 100 points. How many of them should each step look at?",
  try: "Play each set-up. Then add a point far from the line.",
  answer: md`
Small batches get near the best line in under half a pass, before the full batch has made its first step. But they never settle, and one row a step keeps the line jumping most. The full batch has no noise, and on this round bowl it lands exactly.

The points are stored from left to right. Taken in that order, each batch pulls the line towards its own stretch, and the line swings once in every pass. Shuffling gets near the best line several times sooner.

Without scaling, a change of the weight moves the line about six times as much as one of the bias. The loss becomes a long valley, and even the best step needs about a hundred passes where one did before.
  `,
  text: md`
Each _row_ of the data has a _feature_ $x$ and a _target_ $y$. The model predicts $w x + b$, so the parameters are the _weight_ and the _bias_, $\theta = (w, b)$. The _loss_ is the mean squared error over the $n$ rows, halved:

$$f(w, b) = \frac{1}{n} \sum_{i=1}^{n} \tfrac{1}{2} (w x_i + b - y_i)^2$$

Each point of the contour map stands for one line through the data.

${SGD}

The gradient is taken over a _batch_ of rows, and not over all of them. A _pass_, or epoch, is as much work as looking at every row once, and the racers are compared by passes.

_Scaling_, or standardizing, shifts and stretches each feature to a mean of 0 and a standard deviation of 1. The weight and the bias are then those of the scaled feature. The equation under the plots is in the data's own units.

Source: LeCun, Bottou, Orr and Müller, “Efficient BackProp” (1998), section 4.`,
  config: {
    seed: 1,
    problem: { kind: "fit", model: "linear", data: "line", rows: 100 },
    optimizers: BATCHES,
  },
  length: 500,
  view: { preview: true },
  controls: ["batchSize@1", "stepSize@1", "standardize"],
  setups: [
    { label: "Batch sizes" },
    {
      label: "Shuffled or not",
      optimizers: [
        { kind: "sgd", label: "In order", batchSize: 5, stepSize: 0.3, sampling: "inOrder" },
        { kind: "sgd", label: "Shuffled", batchSize: 5, stepSize: 0.3, sampling: "shuffled" },
      ],
    },
    // The best constant step is 2 over the sum of the loss's two curvatures.
    {
      label: "Not scaled",
      problem: { standardize: false, start: [-2, 2] },
      optimizers: [{ kind: "sgd", label: "All rows", batchSize: 100, stepSize: 0.0575 }],
      length: 15_000,
    },
  ],
};

const FEW_POINTS = { data: "moons", rows: 240, heldOut: 200, noise: 2.2 };

/** @type {Lesson} */
const NETWORK = {
  id: "network",
  title: "A small network",
  question: "A network can bend its boundary around anything. Is that always good?",
  try: "Play each set-up, and compare the training loss with the faint held-out loss.",
  answer: md`
From random weights, the network learns both spirals. From weights of zero it learns nothing: every hidden unit has the same output and no gradient, so only the last bias moves.

On 40 noisy points it gets every one right, by drawing islands around the stray ones. That is _overfitting_: the held-out loss falls at first, and then rises to over twice its lowest.

Weight decay keeps the weights small and the boundary smooth. The training loss stays higher, and the held-out loss ends far lower.
  `,
  text: md`
The network has two _hidden layers_ of 16 units. Each unit takes a weighted sum of the layer before it, adds a bias, and applies $\tanh$. One last weighted sum $z$ gives the probability $p = 1 / (1 + e^{-z})$ of class 1. All 337 weights and biases together are the parameters $\theta$. With the true class $c$ being 0 or 1, the _log loss_ is

$$f(\theta) = -\frac{1}{n} \sum_{i=1}^{n} \big( c_i \ln p_i + (1 - c_i) \ln (1 - p_i) \big)$$

The black line is the _decision boundary_, where $p = \frac{1}{2}$. _Held-out_ points are scored but never trained on, so they show how the network does on new data.

**Adam** (Kingma and Ba, 2015) divides each parameter's step by the size of its recent gradients, and adds momentum. **AdamW** also applies _weight decay_: before each step of size $\eta$, it multiplies every parameter by $1 - \eta \delta$.

Source: Loshchilov and Hutter, “Decoupled weight decay regularization” (2019).
  `,
  config: {
    seed: 1,
    problem: { kind: "fit", model: "network", data: "spirals", heldOut: 0.2 },
    optimizers: [{ kind: "adam" }],
  },
  length: 48_000,
  realizations: 10,
  controls: ["hidden", "startScale", "weightDecay"],
  setups: [
    { label: "Two spirals" },
    { label: "Start at zero", problem: { startScale: 0 } },
    { label: "Few, noisy points", problem: FEW_POINTS, length: 48_000 },
    {
      label: "Weight decay",
      problem: FEW_POINTS,
      optimizers: [{ kind: "adamw", weightDecay: 1 }, { kind: "adam" }],
      length: 48_000,
    },
  ],
};

/** @type {import("../../ui/course.js").Chapter[]} */
export const CHAPTERS = [{ order: 3, title: "Learning from data", lessons: [LINE_FIT, NETWORK] }];
