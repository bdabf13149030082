// The lessons on training a CRF.

import { md } from "../rules.js";

/** @import { Optimizer } from "#config" */
/** @import { Lesson } from "../../formats/lesson.js" */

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

const MODEL = md`
The task is to give each pixel of a noisy image its true _label_, dark or light. A _conditional random field_ (CRF) labels all the pixels together, so that neighbours can correct each other. Its _weights_ $w$ give a score to every labelling $y$ of the pixels $x$:

$$S(y) = \sum_i [y_i = \text{dark}] \, (w_0 + w_1 x_i) + \sum_{i \sim j} [y_i = y_j] \, (w_2 + w_3 x_i + w_4 x_j)$$

A bracket is 1 if it holds, and 0 if not. The first sum is what each pixel says of itself. The second rewards neighbours $i \sim j$ that agree, and its factor is called their _coupling_. A labelling has the probability $p(y) = e^{S(y)} / Z$, where $Z$ is the sum of $e^S$ over all labellings. Each trainer's picture shows how probable its weights make each pixel's labels.
`;

const LIKELIHOOD = md`
Training looks for weights that make the true labels probable. It minimizes the _negative log-likelihood_, summed over the training images:

$$f(w) = \sum_\text{images} \bigl( \log Z - S(y_\text{true}) \bigr)$$

Each image's gradient takes a run of _inference_ to estimate $Z$, so work is counted in images. A _pass_ is one look at all of them.
`;

const SGD = md`
**Stochastic gradient descent (SGD)** takes the gradient $g_t$ of one random image, and steps against it by the _step size_ $\eta$:

$$w_{t+1} = w_t - \eta \, g_t$$
`;

const LBFGS = md`
**L-BFGS** takes the exact gradient, which costs a whole pass. It learns the curvature from its last few steps, and searches along a line for how far to go, so it needs no step size.
`;

const DEMO_SOURCE = "the “TrainSGD” demo of Mark Schmidt's UGM toolbox";

/** @type {Lesson[]} */
const LESSONS = [
  {
    id: "noisy-x",
    title: "The noisy X",
    question: "A model learns to clean up 100 noisy images. Should it step after each, or after all?",
    try: "Press Play, then drag the timeline back to 3 passes.",
    answer: md`
After 3 passes over the data, SGD has made 300 rough steps and drawn the X, while L-BFGS has made 3 careful ones and has not. The images are so alike that one says nearly as much as all. Given time, L-BFGS catches up and ends lower, as Close-up shows.
    `,
    text: md`${MODEL}

${LIKELIHOOD}

${SGD}

${LBFGS}

Sources: Lafferty, McCallum and Pereira, “Conditional random fields” (2001); ${DEMO_SOURCE}.`,
    config: { seed: 1, problem: { kind: "crf" }, optimizers: DEMO },
    length: 2000,
    controls: ["noise", "imageCount"],
  },
  {
    id: "batch-size",
    title: "Batch size",
    question: "For the same work, is it better to make many rough steps, or a few exact ones?",
    try: "Play both set-ups.",
    answer: md`
With one step size, one image a step is far ahead: it makes 100 moves where the full batch makes one. A larger batch is calmer, and can take a longer step. That wins back some ground, but not all, since the curvature limits the step too.
    `,
    text: md`
All three racers use stochastic gradient descent (SGD). They differ in their _batch_ $B_t$: the random images whose gradients $\nabla f_k$ they average for one step of size $\eta$.

$$w_{t+1} = w_t - \eta \, \frac{1}{|B_t|} \sum_{k \in B_t} \nabla f_k(w_t)$$

A batch of 100 costs 100 times as much as one image, and has at most a tenth of the noise.

${MODEL}

${LIKELIHOOD}

Source: Bottou, Curtis and Nocedal, “Optimization methods for large-scale machine learning” (2018).`,
    config: { seed: 1, problem: { kind: "crf" }, optimizers: batches(1e-4) },
    controls: ["batchSize@2", "noise"],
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
    answer: md`
L-BFGS makes about one step a pass, whatever the size, while SGD makes one an image. So the more images, the further SGD gets in each pass, and the later the curves cross: by pass 5 with 10 images, near 10 with 100, and later still with 300, where each pass is also 30 times the work.
    `,
    text: md`${SGD}

${LBFGS}

So a step of SGD costs the same however many images there are, and a step of L-BFGS costs more with each one.

${MODEL}

${LIKELIHOOD}

Sources: Bottou and Bousquet, “The tradeoffs of large scale learning” (2007); ${DEMO_SOURCE}.`,
    config: { seed: 1, problem: { kind: "crf", imageCount: 10 }, optimizers: DEMO },
    length: 200,
    controls: ["noise"],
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
    try: "Press Play, and watch the hybrid's batch grow. Tick Close-up to see who ends lowest.",
    answer: md`
After 4 passes the hybrid, SAG and meta-descent are all ahead of both SGD and L-BFGS. Each starts with cheap, rough steps, and then gets rid of their noise in its own way. The hybrid needed no step size to do it.
    `,
    text: md`${SGD}

${LBFGS}

The **hybrid** is L-BFGS on a _batch_ of $b$ images. It starts with one, and the batch grows after every step until it holds them all:

$$b_{t+1} = \lceil 1.1 \, b_t + 1 \rceil$$

The **stochastic average gradient (SAG)** looks at one image a step, like SGD. But it remembers the last gradient $g^{(k)}$ of each of the $n$ images that it has seen, and steps along their mean:

$$w_{t+1} = w_t - \frac{\eta}{n} \sum_{k=1}^n g^{(k)}$$

**Meta-descent** gives each weight a step size of its own, which grows while its steps keep helping.

${MODEL}

${LIKELIHOOD}

Sources: Friedlander and Schmidt, “Hybrid deterministic-stochastic methods for data fitting” (2012); Le Roux, Schmidt and Bach (2012); Vishwanathan, Schraudolph, Schmidt and Murphy (2006).`,
    config: {
      seed: 1,
      problem: { kind: "crf" },
      optimizers: [...DEMO, { kind: "hybrid" }, { kind: "sag" }, { kind: "smd" }],
    },
    panel: "growth",
    controls: ["growth@3"],
  },
  {
    id: "objectives",
    title: "What to minimize",
    question: "The likelihood needs costly inference. Do cheaper losses label as well?",
    try: "Play each set-up, and compare the wrong pixels.",
    answer: md`
All four get under 6% of the pixels wrong, on the held-out images too, though only the first descends the upper curve. An L2 penalty pulls the weights towards 0, as the workbench shows. Keeping the model submodular costs nothing on the X, and a lot on a fine chessboard, where neighbours should disagree.
    `,
    text: md`
Every racer here uses stochastic gradient descent, each on another _loss_. The faint curves are for _held-out_ images, which nobody trains on.

${MODEL}

${LIKELIHOOD}

**Pseudo-likelihood** needs no $Z$. It asks only that each pixel's true label be probable when its neighbours' true labels are given:

$$f(w) = -\sum_i \log p(y_i \mid \text{the labels of its neighbours})$$

**Max-margin** asks that the truth outscore every rival labelling $y'$ by the rival's count $\Delta$ of wrong pixels:

$$f(w) = \max_{y'} \bigl( S(y') + \Delta(y') \bigr) - S(y_\text{true})$$

**Contrastive divergence** follows the likelihood's gradient, but guesses it from one random redrawing of the true labels.

An _L2 penalty_ adds $\lambda \lVert w \rVert^2$ to any of these. A model is _submodular_ if no coupling is negative, which lets a graph cut find its best labelling. _Projection_ moves the weights back to such a model after each step.

Sources: Besag, “Statistical analysis of non-lattice data” (1975); Taskar, Guestrin and Koller, “Max-margin Markov networks” (2003); Hinton, “Training products of experts by minimizing contrastive divergence” (2002).`,
    config: { seed: 1, problem: { kind: "crf", heldOut: 20 }, optimizers: LOSSES },
    controls: ["l2", "project"],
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
