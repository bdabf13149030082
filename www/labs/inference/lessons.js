// The lessons on what a CRF does with its weights: inference and decoding.

import { md } from "../rules.js";

/** @import { Lesson } from "../../formats/lesson.js" */

const FIELD = md`
A _conditional random field_ (CRF) gives a score $S$ to every way $y$ of labelling the pixels $x$ of an image. A pixel loses by a label far from its value, as much as the _evidence_ $w$ says. Two neighbours gain the _coupling_ $J$ if their labels agree:

$$S(y) = -w \sum_i (x_i - y_i)^2 + J \sum_{i \sim j} [y_i = y_j]$$

Here $i \sim j$ runs over the pairs of neighbours, and a bracket is 1 if it holds and 0 if not.
`;

const PROBABILITY = md`
A labelling has the probability $p(y) = e^{S(y)} / Z$, where $Z$ is the sum of $e^{S}$ over all labellings. _Inference_ finds $Z$ and the _marginals_: the probability of each label at each pixel.
`;

/** @type {Lesson} */
const MESSAGES = {
  id: "messages",
  title: "Passing messages",
  question: "A pixel hears only its neighbours. Can it learn the whole story?",
  try: "Press Step, and watch the news travel. Press a pixel to fix its label, or a message to check it.",
  answer: md`
On the chain, yes. News moves one pixel a sweep, so after 4 sweeps every pixel has heard from all the others, and every belief is exact. That holds whatever you fix, and at any coupling.

On the grid the messages settle too, but on wrong beliefs. A pixel's evidence goes round a loop and comes back as if it were news, so it is counted again, and the beliefs end up too sure. The error vanishes with the coupling. Fix pixels B, E and H, which cuts every loop, and the beliefs are exact again.
  `,
  text: md`${FIELD}

${PROBABILITY} The diagram calls them *exact*. Adding up all labellings takes twice as long for each further pixel, so a real image needs a shortcut.

**Belief propagation (BP)** is one. A pixel's *own* evidence is $\phi_i(y_i) \propto e^{-w (x_i - y_i)^2}$. It multiplies that by the *messages* $M$ that it gets, leaving out the one from the neighbour $j$ that it is writing to. It then tells $j$ how well each of $j$'s labels would suit it:

$$M_{i \to j}(y_j) \propto \sum_{y_i} e^{J \, [y_i = y_j]} \; \phi_i(y_i) \prod_{k \ne j} M_{k \to i}(y_i)$$

The sign $\propto$ means that the numbers are then scaled to sum to 1. The table does this sum for the message that you press; the factor in it is $e^J$. One *sweep*, or iteration, renews every message. A pixel's *belief* is its evidence times all the messages that it gets:

$$b_i(y_i) \propto \phi_i(y_i) \prod_k M_{k \to i}(y_i)$$

Source: Pearl, “Probabilistic Reasoning in Intelligent Systems” (1988).`,
  config: {
    seed: 3,
    problem: { kind: "inference", data: "stripes", width: 5, height: 1, evidence: 0.6, coupling: 1.5 },
    optimizers: [{ kind: "lbp", label: "BP", together: true }],
  },
  length: 6,
  panel: "byHand",
  view: { message: "1 2" },
  controls: ["coupling", "evidence"],
  setups: [
    { label: "A chain" },
    { label: "A grid, with loops", problem: { width: 3, height: 3 }, length: 40 },
  ],
};

/** @type {Lesson} */
const INFERENCE = {
  id: "inference",
  title: "Four ways to infer",
  question: "This image has 2¹⁴⁴ labellings. How near do four shortcuts come to their sum?",
  try: "Drag the coupling up from 0, and compare each picture with the exact one.",
  answer: md`
With no coupling the pixels are independent, and all but the sampler are exact. As it grows they part. Mean field's $\log Z$ is always too low and the tree-reweighted one always too high, so the truth lies between them, even where nobody can compute it. Their pictures err the same way: mean field is too sure, and tree-reweighted BP not sure enough.

Loopy BP is the nearest at a moderate coupling, but it promises nothing. That is why training on photographs uses the upper bound: an optimizer cannot win by finding weights at which the estimate is too low. Gibbs sampling would be exact in the end, but after 100 sweeps it is still noisy.
  `,
  text: md`${FIELD}

${PROBABILITY} A pixel is drawn dark or light as far as that label is probable. This image is narrow enough to be summed exactly, a row at a time. A real one is not, so each method here makes *sweeps* over the pixels, one an iteration.

**Loopy belief propagation** passes messages between neighbours as if the grid had no loops.

**Mean field** pretends that the pixels are independent, and fits each one's probabilities $q_i$ to its neighbours' in turn. For any such $q$, its mean score plus its entropy $H$ is a lower bound:

$$\log Z \ge \mathbb{E}_q[S] + H(q)$$

**Tree-reweighted BP** splits the score into the mean of two, one with only the rows coupled and one with only the columns. Each is a set of chains, and can be summed exactly. Its sweeps look for the split that makes this upper bound lowest:

$$\log Z \le \frac{1}{2} \log Z_\text{rows} + \frac{1}{2} \log Z_\text{columns}$$

**Gibbs sampling** draws each pixel's label at random, given its neighbours', and counts how often each label comes up. Its $\log Z$ is worked out from those counts.

Sources: Wainwright, Jaakkola and Willsky, “A new class of upper bounds on the log partition function” (2005); Geman and Geman, “Stochastic relaxation, Gibbs distributions, and the Bayesian restoration of images” (1984).`,
  config: {
    seed: 1,
    problem: { kind: "inference", data: "checkers", noise: 0.45, coupling: 1 },
    optimizers: [{ kind: "lbp" }, { kind: "meanField" }, { kind: "trbp" }, { kind: "gibbs" }],
  },
  length: 100,
  opens: "end",
  panel: "bracket",
  controls: ["coupling", "evidence"],
};

/** @type {Lesson} */
const DECODING = {
  id: "decoding",
  title: "The best labelling",
  question: "Which method finds the best labelling, and is the best one right?",
  try: "Rewind, and step through the sweeps. Then raise the coupling to 3.",
  answer: md`
With two labels a graph cut finds the lowest energy in one go, and alpha-expansion ends there too. ICM stops early, in specks that no change of a single pixel can remove. With four labels nothing is sure to find the lowest, and alpha-expansion ends well below the other two.

The best labelling is not the true one: the truth has a higher energy. At a coupling of 3 the ring's border costs more than its pixels earn, so the best labelling wipes it out, and ICM has the fewest wrong pixels only because it got stuck. A good decoder needs good weights, and that is what training is for.
  `,
  text: md`${FIELD}

*Decoding* looks for the one labelling with the highest score. The curve shows its *energy*, which is the same thing upside down, so that lower is better:

$$E(y) = w \sum_i (x_i - y_i)^2 + J \sum_{i \sim j} [y_i \ne y_j]$$

Every method starts from the label nearest to each pixel's value.

**Iterated conditional modes (ICM)** gives each pixel in turn the label that suits its neighbours best. An iteration is one sweep over the pixels.

**Max-product** is belief propagation with a maximum in place of each sum. It is exact on a chain, but not on a grid.

A **graph cut** treats the pixels as a network of pipes between the two labels. The cheapest set of pipes whose removal parts the labels is the labelling of least energy.

**Alpha-expansion** takes more labels. In each iteration one label may take over any set of pixels, and a graph cut finds the best such set. It ends with at most twice the least energy.

Sources: Besag, “On the statistical analysis of dirty pictures” (1986); Boykov, Veksler and Zabih, “Fast approximate energy minimization via graph cuts” (2001).`,
  config: {
    seed: 1,
    problem: { kind: "decoding", coupling: 2 },
    optimizers: [{ kind: "icm" }, { kind: "maxProduct" }, { kind: "graphCut" }, { kind: "alphaExpansion" }],
  },
  length: 20,
  opens: "end",
  controls: ["coupling", "noise"],
  setups: [
    { label: "Two labels", problem: { data: "ring" } },
    {
      label: "Four labels",
      problem: { data: "target", labelCount: 4, noise: 0.7 },
      optimizers: [{ kind: "icm" }, { kind: "maxProduct" }, { kind: "alphaExpansion" }],
    },
  ],
};

/** @type {import("../../ui/course.js").Chapter[]} */
export const CHAPTERS = [{ order: 6, title: "Inside a CRF", lessons: [MESSAGES, INFERENCE, DECODING] }];
