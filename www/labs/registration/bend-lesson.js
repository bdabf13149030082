// The lesson in which the motion is a spline.

import { ADAM, SGD, md } from "../rules.js";

/** @type {(stepSize: number) => import("#config").Optimizer[]} */
const racers = (stepSize) => [
  { kind: "sgd", stepSize },
  { kind: "adaptiveSgd", stepSize },
  { kind: "adam", stepSize: 0.2 },
];

/** @type {import("../../formats/lesson.js").Lesson} */
export const BEND = {
  id: "bend",
  title: "Bend it back",
  question: "Can 100 random pixels a step find a bend that has 450 parameters?",
  try: "Press Play, and watch each grid settle on the white one. Then change the stiffness.",
  answer: md`
Yes. No one step could place 450 parameters, but the steps add up, and all three end within a pixel. SGD keeps its long step, and so it keeps jittering. Adaptive SGD starts with the same step, shortens it once its gradients begin to disagree, and ends nearest.

With no stiffness, the control points over plain parts of the picture follow the noise, and every racer ends further off. With too much, the grid cannot follow the true bend. A stiff grid also needs a shorter step: with the long one, SGD blows up.
  `,
  text: md`Tissue, lenses and curved pages bend an image in ways that no shift or turn can undo. So the motion here is a *B-spline*: a grid of *control points*, each of which drags the pixels near it. The parameters $\theta$ are the shifts of all control points. The objective is

$$f(\theta) = 1 - r(\theta) + s \, B(\theta)$$

Here $r$ is the *correlation* between the greys of pixels that lie on one another. The *bending energy* $B$ sums the squared curvature of the grid, and the *stiffness* $s$ says how much that counts. The *mismatch* is how far from the truth a racer puts the pixels, as a root mean square.

This is where registration needs random samples most. The exact gradient would read all 65,536 pixels at every step, and a scan in three dimensions has millions.

${SGD}

**Adaptive SGD** (Klein, Pluim, Staring and Viergever, 2009) is the default of the registration program elastix. Its step falls with a clock $\tau$, and is halved when that reaches $A$:

$$\theta_{t+1} = \theta_t - \eta \, \frac{A}{A + \tau_t} \, g_t$$

The clock goes forward by 1 when a gradient points against the last one, which means that the racer is jittering. It goes back by 0.8 when they agree, but never below 0.

${ADAM}

Source: Rueckert and others (1999), who brought B-splines to registration. The photograph, of the astronaut Eileen Collins, is NASA's.`,
  config: {
    seed: 1,
    problem: {
      kind: "registration",
      images: "portrait",
      model: "bspline",
      cells: 12,
      sampleSize: 100,
      snr: 5,
    },
    optimizers: racers(3200),
  },
  length: 1000,
  controls: ["stiffness", "sampleSize"],
  setups: [
    { label: "Some stiffness" },
    { label: "None", problem: { stiffness: 0 } },
    { label: "Too much", problem: { stiffness: 100 }, optimizers: racers(500) },
  ],
};
