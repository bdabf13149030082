// node examples/compare.js
// Tunes three rules alike on the paper's problem, then compares them over 50 seeds.

import { study, tune } from "descent-lab";

const { config } = await tune({
  seed: 1,
  problem: { kind: "registration", sampleSize: 5 },
  optimizers: [{ kind: "sgd" }, { kind: "nesterov" }, { kind: "adam" }],
});
const { racers } = await study(config, { realizations: 50 });

console.table(
  racers.map(({ label, medianIterations, failed }, index) => ({
    racer: label,
    step: config.optimizers[index].stepSize,
    "median iterations": medianIterations,
    failed,
  })),
);
