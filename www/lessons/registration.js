// The lessons on image registration. The steps given here are tuned, each to within a factor of two.

import { SIX_RULES, sixRules } from "./racers.js";

const STEPS_AT_5 = sixRules(22.6, 2, 2, 4, 0.25, 0.25);
const STEPS_AT_20 = sixRules(90.5, 11.3, 16, 5.66, 0.354, 1);
const NEAR = [16, -12, 15, 0.92];

/** @type {import("./index.js").Lesson[]} */
export const REGISTRATION_LESSONS = [
  {
    id: "satellite",
    title: "Two satellite images",
    question: "Can an optimizer find the shift, turn and scale between them from 25 random pixels a step?",
    try: "Press Play, and watch each racer's frame close on the white one.",
    notice:
      "All six get within 2 pixels, though no step looks at more than 25 of the 65,536. Adagrad is first: its " +
      "early steps are its longest. Nobody reaches zero, since each sample is noisy. Set the smoothing to 0, " +
      "and all are slower: fine detail says little about a place 40 pixels away.",
    config: { seed: 1, problem: { kind: "registration", images: "satellite" }, optimizers: SIX_RULES },
    length: 1000,
    controls: ["images", "sampleSize", "smoothing"],
  },
  {
    id: "race",
    title: "The paper's race",
    question: "Six update rules get the same 5 pixels a step. Which lines the images up first?",
    try: "Press Play. Then change the seed, and play again.",
    notice:
      "All six arrive, and then jitter around the truth. The winner changes with the seed, so one race proves " +
      "little: “Many runs” repeats it 50 times. Click a racer's name to see the images as it has them.",
    config: { seed: 2, problem: { kind: "registration" }, optimizers: SIX_RULES },
    length: 1000,
    controls: ["seed", "sampleSize", "snr"],
  },
  {
    id: "wave",
    title: "The wave model",
    question: "How far off may a start be? It depends on the size R of the blobs.",
    try: "Compare the curves under “Waves”, then play each set-up.",
    notice:
      "Pixels a distance d apart correlate as exp(−d²/R²), so beyond about R an image says nothing of the way " +
      "back. The start is 40 pixels off. With R = 32 nearly every run gets home; with R = 8 most never do, " +
      "unless they start within a few pixels.",
    config: {
      seed: 3,
      problem: { kind: "registration", radius: 32, sampleSize: 20 },
      optimizers: [{ kind: "sgd" }, { kind: "adam" }],
    },
    length: 1000,
    tab: "correlation",
    controls: ["radius", "start", "snr"],
    presets: [
      { label: "R = 32" },
      { label: "R = 8", problem: { radius: 8 } },
      { label: "R = 8, near start", problem: { radius: 8, start: NEAR } },
    ],
  },
  {
    id: "sample-size",
    title: "Sample size",
    question: "Do 20 pixels a step beat 5, once you count what they cost?",
    try: "Run the study, then switch the set-up.",
    notice:
      "With 20 pixels every rule needs under half as many iterations. But each costs four times as much, so by " +
      "cost the gap nearly closes: some rules gain, and others lose. Each set-up has its own tuned steps, " +
      "since a calmer gradient allows a longer one.",
    config: { seed: 1, problem: { kind: "registration", sampleSize: 5 }, optimizers: STEPS_AT_5 },
    tab: "study",
    controls: ["sampleSize", "clock"],
    presets: [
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
    try: "Run the study, then switch the set-up.",
    notice:
      "At q = 2 every rule is slower and ends further off, even with retuned steps and a goal eased to 4 pixels. " +
      "With the old steps, SGD, Momentum and Nesterov mostly miss that goal. The adaptive three divide by the " +
      "size of their gradients, noise included, and hardly need retuning.",
    config: { seed: 1, problem: { kind: "registration", snr: 50 }, optimizers: STEPS_AT_5 },
    tab: "study",
    controls: ["snr", "sampleSize"],
    presets: [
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
    try: "Run the study, then switch the pair.",
    notice:
      "Two bands of one scene differ only in contrast, and every rule ends within about a pixel. Scenes ten years " +
      "apart really differ, and every rule ends several pixels from the nominal truth. That error is in the " +
      "data: no optimizer removes it.",
    config: {
      seed: 1,
      problem: { kind: "registration", images: "satellite", sampleSize: 25 },
      optimizers: SIX_RULES,
    },
    length: 1500,
    tab: "study",
    realizations: 100,
    controls: ["images", "sampleSize", "smoothing"],
    presets: [
      { label: "Two bands" },
      { label: "Not smoothed", problem: { smoothing: 0 } },
      { label: "2000 and 2010", problem: { images: "twoDates" } },
    ],
  },
  {
    id: "units",
    title: "When adaptive rules win",
    question: "Adam is said to beat SGD. With fair tuning here, it does not. So when does it?",
    try: "Run the study, then switch the set-up.",
    notice:
      "When a unit of every parameter moves the image alike, tuned SGD is as fast as Adam. Make turn and scale " +
      "five times touchier, and SGD's one step must suit them, so its shifts crawl; Adagrad, RMSprop and Adam " +
      "scale each parameter for themselves. And one shared step of 0.25 is just right for Adam, and hopeless for SGD.",
    config: { seed: 1, problem: { kind: "registration", balance: 1 }, optimizers: STEPS_AT_5 },
    tab: "study",
    controls: ["balance", "sampleSize"],
    presets: [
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
    try: "Play with each measure.",
    notice:
      "Correlation wants bright on bright, so it leads every racer away from the truth, however well they " +
      "optimize it. Mutual information asks only that one image's grey predicts the other's, and all arrive. " +
      "The measure matters more than the optimizer.",
    config: {
      seed: 1,
      problem: { kind: "registration", images: "brain", measure: "correlation", sampleSize: 200 },
      optimizers: [{ kind: "sgd" }, { kind: "momentum" }, { kind: "adam" }],
    },
    length: 1500,
    realizations: 12,
    controls: ["measure", "sampleSize", "model"],
    presets: [
      { label: "Correlation" },
      { label: "Mutual information", problem: { measure: "mutualInformation" } },
    ],
  },
];
