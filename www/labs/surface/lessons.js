// The lessons on functions of two variables.

import { ADAGRAD, MOMENTUM, NESTEROV, SGD, md } from "../rules.js";

/** @import { Optimizer } from "#config" */
/** @import { Lesson } from "../../formats/lesson.js" */

const VALLEY = md`
The racers look for the lowest point of a valley, so the parameters are $\theta = (x, y)$. The _objective_ $f$, the function that they minimize, is the height:

$$f(x, y) = \frac{1}{2} \left( \frac{x^2}{\kappa} + y^2 \right)$$

The _condition number_ $\kappa$ says how many times more the valley curves across than along. Each blue line joins points of one height.
`;

/** @type {Lesson} */
const STEP_SIZE = {
  id: "step-size",
  title: "The step size",
  question: "One rule, three step sizes. What goes wrong at each end?",
  try: "Drag the start. Then find the longest step that still arrives.",
  answer: md`
Too small a step crawls. With a step over 2, each move across the valley overshoots by more than it gained, and the run blows up.

With noisy gradients even a good step stops improving, at a _noise floor_ where the noise undoes each gain. A step that shrinks over time goes under that floor.
  `,
  text: md`${VALLEY}

${SGD}

Across this valley, one step multiplies $y$ by $1 - \eta$. That shrinks it only while $\eta < 2$.

*Stochastic* means that the gradient is only an estimate. The second set-up adds noise to it, and gives one racer a *schedule* that shrinks its step to $\eta \cdot 10 / (10 + t)$.

Source: Robbins and Monro, “A stochastic approximation method” (1951).`,
  config: {
    seed: 1,
    problem: { kind: "surface", shape: "valley", condition: 4 },
    optimizers: [
      { kind: "sgd", label: "Too small", stepSize: 0.02 },
      { kind: "sgd", label: "About right", stepSize: 0.5 },
      { kind: "sgd", label: "Too large", stepSize: 2.05 },
    ],
  },
  length: 60,
  opens: "end",
  controls: ["stepSize@2:0.01..2.2", "gradientNoise"],
  setups: [
    { label: "Exact gradients", problem: { gradientNoise: 0 } },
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
};

/** No step of SGD does clearly better from this start, which the lesson's test checks. */
const BEST_SGD = /** @type {const} */ ({ kind: "sgd", stepSize: 1.9 });
/** @type {Optimizer[]} */
const WITH_ADAGRAD = [BEST_SGD, { kind: "adagrad", stepSize: 2.8 }];

/** @type {Lesson} */
const LONG_VALLEY = {
  id: "valley",
  title: "A long valley",
  question: "The valley is steep across and gentle along. How does a rule get down it quickly?",
  try: "SGD has about its best step. Try to find a better one.",
  answer: md`
A longer step makes SGD bounce across the valley, and a shorter one is slower along it. Even at its best it zigzags. With momentum the swings across cancel while the pull along adds up, so Momentum and Nesterov arrive first, and their curves fall over three times as steeply.

Adagrad scales $x$ and $y$ separately, which is ideal while the valley lies along an axis. Turn the valley, and Adagrad ends far higher. SGD does not notice the turn.
  `,
  text: md`${VALLEY}

${SGD}

${MOMENTUM}

${NESTEROV}

${ADAGRAD}

Source: Polyak, “Some methods of speeding up the convergence of iteration methods” (1964).`,
  config: {
    seed: 1,
    problem: { kind: "surface", shape: "valley", condition: 50 },
    optimizers: [
      BEST_SGD,
      { kind: "momentum", stepSize: 1, momentum: 0.74 },
      { kind: "nesterov", stepSize: 1, momentum: 0.75 },
    ],
  },
  length: 200,
  opens: "end",
  controls: ["stepSize@1:0.01..2.1", "momentum@2", "angle"],
  setups: [
    { label: "Momentum and Nesterov" },
    { label: "Adagrad, straight", problem: { angle: 0, start: [-4, 2] }, optimizers: WITH_ADAGRAD },
    { label: "Adagrad, turned", problem: { angle: 45, start: [-4.243, -1.414] }, optimizers: WITH_ADAGRAD },
  ],
};

/** @type {Lesson} */
const STABILITY = {
  id: "stability",
  title: "The edge of stability",
  question: "Which pairs of step size and momentum settle, and which blow up?",
  try: "Drag the dot over the dashed line. Then look for the fastest pair.",
  answer: md`
The measured edge lies on the predicted one. Momentum _widens_ the range of safe steps, from 2 to nearly 4. The fastest pair is just inside the edge, near $\eta = 2.7$ and $\beta = 0.4$, where each step multiplies the distance by 0.63. With no momentum the best is 0.90.

Nesterov's edge leans the other way: more momentum needs a _shorter_ step.
  `,
  text: md`${VALLEY}

${MOMENTUM}

${NESTEROV}

The left picture is an experiment. For each of 4,760 pairs of $\eta$ and $\beta$, the rule was run for 180 steps. Green pairs settled, and red ones blew up.

The dashed line is theory. The valley's largest curvature is 1, and there the two rules are stable exactly when

$$\eta < 2 \, (1 + \beta) \qquad \text{and, for Nesterov,} \qquad \eta < \frac{2 \, (1 + \beta)}{1 + 2 \beta}$$

In the long run, each step multiplies the distance to the minimum by one number, the *rate*. On a logarithmic axis that is a straight line.

Source: Goh, “Why momentum really works”, *Distill* (2017), after Polyak (1964).`,
  config: {
    seed: 1,
    problem: { kind: "surface", shape: "valley", condition: 20, start: [-4, 1] },
    optimizers: [{ kind: "momentum", stepSize: 0.8, momentum: 0.8 }],
  },
  length: 120,
  opens: "end",
  panel: "theory",
  view: { stability: true },
  controls: ["stepSize:0.01..4.2", "momentum", "condition"],
  setups: [
    { label: "Momentum" },
    { label: "Nesterov", optimizers: [{ kind: "nesterov", stepSize: 0.8, momentum: 0.8 }] },
  ],
};

/** @type {Lesson} */
const CURVATURE = {
  id: "curvature",
  title: "Using the curvature",
  question: "The gradient says which way is down, but not how far. What does knowing the curvature gain?",
  try: "Step through the race, and watch Newton's dashed model. Then type a formula of your own.",
  answer: md`
On a quadratic the model is exact, so Newton arrives in one step. Conjugate gradient takes two, one for each parameter, and plain descent zigzags for dozens.

On the banana the model is right only nearby, so Newton needs about twenty steps, and descent is still far off after a hundred.

Steps are not the whole cost. Newton's needs the Hessian, which costs one gradient for each parameter. Counted by cost, L-BFGS reaches the bottom of the banana first.
  `,
  text: md`
All four racers use exact gradients, and choose their own step by a _line search_: they try steps along one direction until one gains enough. They differ in that direction.

**Backtracking descent** goes straight downhill, along $-g$. It halves a step that gains too little.

**Newton's method** also uses the _Hessian_ $H$, the matrix of second derivatives, which says how the surface curves. With it, it builds a _quadratic model_ of the height after a move $d$, and goes to the bottom of that model:

$$f(\theta + d) \approx f(\theta) + g^\top d + \tfrac{1}{2} d^\top H d \qquad d = -H^{-1} g$$

The dashed lines are contours of the model where Newton stands. Where the surface curves downwards, the model has no bottom, and Newton treats that curvature as if it were upwards.

**Conjugate gradient** needs no Hessian. It adds a share $\beta$ of its last direction to $-g$, chosen so that the new search does not undo the last one.

**L-BFGS** estimates $H^{-1} g$ from how the gradient changed over its last ten steps. Each of its trials counts as one iteration here, and each whole search of the others does.

A formula may use $x$ alone, or $x$ and $y$, with $+ - * /$, powers, brackets, and functions such as exp, ln, sqrt, sin, abs and max.

Source: Nocedal and Wright, _Numerical Optimization_ (2006), chapters 3, 5 and 7.
  `,
  config: {
    seed: 1,
    problem: { kind: "surface", shape: "rosenbrock" },
    optimizers: [
      { kind: "backtracking", label: "Descent" },
      { kind: "conjugateGradient" },
      { kind: "lbfgs" },
      { kind: "newton" },
    ],
  },
  length: 100,
  speed: 0.5,
  view: { model: true, preview: true },
  controls: ["formula"],
  setups: [
    { label: "A quadratic", problem: { formula: "x^2 + 3xy + 3y^2", start: [-3.5, 2.2] }, length: 40 },
    { label: "A banana" },
    { label: "The banana, by cost", clock: "cost", length: 150 },
    { label: "One variable", problem: { formula: "x^4/4 - x^2 + x/2", start: [-3] }, length: 12 },
  ],
};

/** @type {import("../../ui/course.js").Chapter[]} */
export const CHAPTERS = [
  { order: 2, title: "Going downhill", lessons: [STEP_SIZE, LONG_VALLEY, STABILITY, CURVATURE] },
];
