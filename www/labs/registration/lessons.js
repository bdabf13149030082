// The lessons on image registration. The steps given here are tuned, each to within a factor of two.

import { MOMENTUM, SGD, SIX_RULES_TEXT, STUDY, md } from "../rules.js";
import { BEND } from "./bend-lesson.js";
import { SIX_RULES, sixRules } from "./racers.js";

/** @import { Lesson } from "../../formats/lesson.js" */

const STEPS_AT_5 = sixRules(22.6, 2, 2, 4, 0.25, 0.25);
const STEPS_AT_20 = sixRules(90.5, 11.3, 16, 5.66, 0.354, 1);
const NEAR = [16, -12, 15, 0.92];

const REGISTRATION = md`
_Image registration_ lays a _moving_ image on a _fixed_ one. The parameters $\theta$ are a shift, a turn and a scale. The objective is

$$f(\theta) = 1 - r(\theta)$$

where $r$ is the _correlation_ between the greys of pixels that lie on one another: it is 1 when bright lies on bright, and near 0 for unrelated images. Each step estimates the gradient of $f$ from only $\mu$ random pixels, the _sample size_.

The racers never see the true motion. We do, and the _mismatch_ is how far from it a racer puts the pixels, as a root mean square.
`;

const PAPER =
  "Source: Voronov and others, “Efficiency analysis of first-order stochastic optimization algorithms for image registration”.";
const WAVES = md`
The images are the paper's _wave model_: random blobs of radius $R$, with noise added. The _signal-to-noise ratio_ $q$ is the blobs' variance over the noise's.
`;

/** @type {(...parts: string[]) => string} */
const explain = (...parts) => [REGISTRATION, ...parts, PAPER].join("\n\n");

/** @type {Lesson} */
const GRAB = {
  id: "grab",
  title: "Pull it home",
  question: "Can an optimizer put the photograph back, from a few random pixels a step?",
  try: "Drag the photograph, turn it by its knob, and let go.",
  answer: md`
Both get home, though a step reads only 25 of the 65,536 pixels. Each step is a poor guess, but the guesses are right on average, and they are so cheap that many can be made. That is the idea behind all the lessons here.

Momentum gathers speed, so it swings further past home before it settles. From very far off, or turned upside down, neither arrives: the parts that overlap then say nothing of the way home.
  `,
  text: md`An *optimizer* changes some numbers, step by step, to make one other number small. Here the numbers are the photograph's shift and turn. They are called the *parameters*, $\theta$. The number to make small is the *objective*:

$$f(\theta) = \frac{1}{n} \sum_{i=1}^{n} \bigl( a_i - b_i(\theta) \bigr)^2$$

Here $a_i$ is the grey of one of the photograph's $n$ pixels, and $b_i$ is the grey under it in the faint copy that marks its place. Both are blurred first, and have a little noise. The chart shows the *mismatch*: how many pixels the photograph still lies from home.

${SGD}

*Stochastic* means random: the gradient is estimated from the $\mu$ yellow pixels, and every step draws new ones.

${MOMENTUM}

${PAPER} The photograph, of the astronaut Eileen Collins, is NASA's.`,
  config: {
    seed: 1,
    problem: {
      kind: "registration",
      images: "portrait",
      model: "rigid",
      measure: "meanSquares",
      start: [-16, 88, -20],
      snr: 20,
      smoothing: 6,
      reach: 32,
    },
    optimizers: [
      { kind: "sgd", stepSize: 200 },
      { kind: "momentum", stepSize: 25, momentum: 0.9 },
    ],
  },
  length: 200,
  speed: 2,
  view: { panes: true, sampled: true, preview: true },
  controls: ["sampleSize", "momentum"],
};

/** @type {Lesson[]} */
const LESSONS = [
  {
    id: "satellite",
    title: "Two satellite images",
    question: "Can six rules find the shift, turn and scale between two satellite images?",
    try: "Press Play, and watch each racer's frame close on the white one.",
    answer: md`
All six get within 2 pixels, though no step looks at more than 25 of the 65,536. Adagrad is first: its early steps are its longest. Nobody reaches zero, since each sample is noisy.

Set the smoothing to 0, and all are slower. Fine detail says little about a place 40 pixels away.
    `,
    text: explain(
      "The two images are infrared bands of one Landsat scene. *Smoothing* blurs both first.",
      SIX_RULES_TEXT,
    ),
    config: { seed: 1, problem: { kind: "registration", images: "satellite" }, optimizers: SIX_RULES },
    length: 1000,
    view: { preview: true },
    controls: ["sampleSize", "smoothing"],
  },
  {
    id: "race",
    title: "The paper's race",
    question: "Six rules get the same 5 pixels a step. Which lines the images up first?",
    try: "Press Play. Then type another seed, and play again.",
    answer: md`
All six arrive, and then jitter around the truth. The winner changes with the seed, so one race proves little. In the workbench, “Many runs” repeats it 50 times.
    `,
    text: explain(
      WAVES,
      "The *seed* decides all that is random: the images, their noise, and the pixels that are drawn.",
      SIX_RULES_TEXT,
    ),
    config: { seed: 2, problem: { kind: "registration" }, optimizers: SIX_RULES },
    length: 1000,
    view: { preview: true },
    controls: ["seed", "sampleSize", "snr"],
  },
  {
    id: "wave",
    title: "How far off may a start be?",
    question: "From how far away can a racer feel the way home? It depends on the size $R$ of the blobs.",
    try: "Play each set-up, or drag the start.",
    answer: md`
Beyond a distance of about $R$, an image says nothing of the way back. The start is 40 pixels off. With $R = 32$ nearly every run gets home. With $R = 8$ most never do, unless they start within a few pixels.
    `,
    text: explain(
      WAVES,
      md`
Two pixels a distance $d$ apart have the correlation $e^{-d^2 / R^2}$. That curve is also the shape of the _basin_ around the true motion: the region from which downhill leads home.
      `,
      SGD,
    ),
    config: {
      seed: 3,
      problem: { kind: "registration", radius: 32, sampleSize: 20 },
      optimizers: [{ kind: "sgd" }, { kind: "adam" }],
    },
    length: 1000,
    panel: "correlation",
    view: { preview: true },
    controls: ["radius"],
    setups: [
      { label: "R = 32" },
      { label: "R = 8", problem: { radius: 8 } },
      { label: "R = 8, near start", problem: { radius: 8, start: NEAR } },
    ],
  },
  {
    id: "sample-size",
    title: "Sample size",
    question: "Do 20 pixels a step beat 5, once you count what they cost?",
    try: "Compare the set-ups, first by iterations and then by cost.",
    answer: md`
With 20 pixels every rule needs under half as many iterations. But each iteration costs four times as much, so by cost 20 pixels are no longer a clear gain: some rules need fewer pixels in all, and others more.

Each set-up has its own tuned steps, since a calmer gradient allows a longer one.
    `,
    text: explain(
      WAVES,
      STUDY,
      md`
The _cost_ of a run is the count of pixels that it has read: $\mu$ for each iteration.
      `,
      SIX_RULES_TEXT,
    ),
    config: { seed: 1, problem: { kind: "registration", sampleSize: 5 }, optimizers: STEPS_AT_5 },
    panel: "study",
    controls: ["sampleSize"],
    setups: [
      { label: "μ = 5" },
      { label: "μ = 20", problem: { sampleSize: 20 }, optimizers: STEPS_AT_20 },
      { label: "μ = 5, by cost", clock: "cost", length: 10_000 },
      {
        label: "μ = 20, by cost",
        problem: { sampleSize: 20 },
        optimizers: STEPS_AT_20,
        clock: "cost",
        length: 10_000,
      },
    ],
  },
  {
    id: "noise",
    title: "Noise",
    question: "What happens when the signal is only twice the noise, and not 50 times?",
    try: "Compare the three set-ups.",
    answer: md`
At $q = 2$ every rule is slower, and its median run ends further off, even with retuned steps and a goal eased to 4 pixels.

With the old steps, SGD, Momentum and Nesterov touch that goal early and cannot stay: their median runs end above it. The adaptive three divide by the size of their gradients, noise included, so they hardly need retuning.
    `,
    text: explain(WAVES, STUDY, SIX_RULES_TEXT),
    config: { seed: 1, problem: { kind: "registration", snr: 50 }, optimizers: STEPS_AT_5 },
    panel: "study",
    controls: ["snr"],
    setups: [
      { label: "q = 50" },
      {
        label: "q = 2, retuned",
        problem: { snr: 2 },
        optimizers: sixRules(5.66, 0.707, 0.707, 5.66, 0.25, 0.25),
      },
      { label: "q = 2, old steps", problem: { snr: 2 } },
    ],
  },
  {
    id: "satellite-study",
    title: "Real images, 100 times",
    question: "Does what holds on synthetic waves hold on real Landsat scenes?",
    try: "Compare where the curves end in each set-up.",
    answer: md`
Two bands of one scene differ only in contrast, and every rule ends within about a pixel. Scenes ten years apart really differ, and every rule ends several pixels from the nominal truth. That error is in the data, and no optimizer removes it.
    `,
    text: explain(STUDY, SIX_RULES_TEXT),
    config: {
      seed: 1,
      problem: { kind: "registration", images: "satellite", sampleSize: 25 },
      optimizers: SIX_RULES,
    },
    length: 1500,
    panel: "study",
    realizations: 100,
    controls: ["smoothing"],
    setups: [
      { label: "Two bands" },
      { label: "Not smoothed", problem: { smoothing: 0 } },
      { label: "2000 and 2010", problem: { images: "twoDates" } },
    ],
  },
  {
    id: "units",
    title: "When adaptive rules win",
    question: "Adam is said to beat SGD. With fair tuning here, it does not. So when does it?",
    try: "Compare the three set-ups.",
    answer: md`
When a unit of every parameter moves the image alike, tuned SGD is as fast as Adam. Make the turn and the scale five times as sensitive, and SGD's one step must suit them, so its shifts crawl. Adagrad, RMSprop and Adam scale each parameter for themselves.

And one shared step of 0.25 is just right for Adam, and hopeless for SGD. A comparison without tuning says little.
    `,
    text: explain(
      WAVES,
      md`
The _unit balance_ $k$ sets the units of the turn and the scale. At $k = 1$, one unit of any parameter moves the image about a pixel.
      `,
      STUDY,
      SIX_RULES_TEXT,
    ),
    config: { seed: 1, problem: { kind: "registration", balance: 1 }, optimizers: STEPS_AT_5 },
    panel: "study",
    controls: ["balance"],
    setups: [
      { label: "Balanced, tuned" },
      {
        label: "Unbalanced, retuned",
        problem: { balance: 0.2 },
        optimizers: sixRules(2, 0.177, 0.177, 1.41, 0.0884, 0.0884),
      },
      { label: "One shared step", optimizers: sixRules(0.25, 0.25, 0.25, 0.25, 0.25, 0.25) },
    ],
  },
  {
    id: "multimodal",
    title: "Two kinds of MRI",
    question: "Tissue that is bright in one scan may be dark in the other. What still tells that they match?",
    try: "Compare the two measures. Press Play to watch the histogram change.",
    answer: md`
Correlation wants bright on bright. By that measure the true motion is far _worse_ than the start, so the racers are led away from it, whatever their rule.

Mutual information asks only that one image's grey predicts the other's. Its histogram sharpens into a curve, and all arrive. The measure matters more than the optimizer.
    `,
    text: explain(
      md`
The objective is also called the _measure_. The _joint histogram_ counts the pairs of greys $(a, b)$ that lie on one another, as shares $p(a, b)$. Correlation asks whether they lie on a rising line. _Mutual information_ asks only whether they cluster, in any shape:

$$f(\theta) = -\sum_{a, b} p(a, b) \log \frac{p(a, b)}{p(a) \, p(b)}$$

It was brought to registration by Viola and Wells, and by Collignon and others, both in 1995.
      `,
      SGD,
    ),
    config: {
      seed: 1,
      problem: { kind: "registration", images: "brain", measure: "correlation", sampleSize: 200 },
      optimizers: [{ kind: "sgd" }, { kind: "momentum" }, { kind: "adam" }],
    },
    length: 1500,
    realizations: 12,
    opens: "end",
    panel: "measure",
    controls: ["sampleSize"],
    setups: [
      { label: "Correlation" },
      { label: "Mutual information", problem: { measure: "mutualInformation" } },
    ],
  },
];

/** @type {import("../../ui/course.js").Chapter[]} */
export const CHAPTERS = [
  { order: 1, title: "Start here", lessons: [GRAB] },
  { order: 4, title: "Aligning images", lessons: [...LESSONS, BEND] },
];
