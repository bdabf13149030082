// Each method's estimate of log Z at the end of the race, over a range of couplings.

import { html } from "lit";
import { chart } from "../../ui/draw/chart.js";
import { note } from "../../ui/draw/marks.js";
import { lookOf } from "../../ui/draw/palette.js";
import { Job } from "../../ui/state/job.js";
import { scoreChart } from "../../ui/views/curves.js";

/** @import { Race } from "../../ui/app.js" */

const COUPLINGS = Array.from({ length: 13 }, (_, index) => index / 4);
/** Every method but the sampler has settled by then, and a longer race would take too long to repeat. */
const MOST_SWEEPS = 100;

/** @extends {Job<number[][]>} For each coupling so far, each racer's error. */
class Bracket extends Job {}

/** @param {Race} race */
export function bracket(race) {
  const { app, config, player, labels, theme, setup } = race;

  const at = (/** @type {number} */ coupling) => ({ ...config, problem: { ...config.problem, coupling } });
  const sweeps = Math.min(player.length, MOST_SWEEPS);
  const { result = [] } = app.job(Bracket).ensure([JSON.stringify(at(0)), sweeps], async (signal, report) => {
    /** @type {number[][]} */
    const errors = [];
    for (const coupling of COUPLINGS) {
      errors.push(
        await app.runner.call((session) => session.ask("inference", "logZErrors", at(coupling), sweeps)),
      );
      signal.throwIfAborted();
      report([...errors]);
    }
    return errors;
  });
  const { coupling: now } = /** @type {{ coupling: number }} */ (config.problem);
  /** @returns {import("../../ui/draw/chart.js").ChartSpec} */
  const describe = () => ({
    theme,
    series: labels.map((label, racer) => ({
      label,
      look: lookOf(theme, racer),
      x: COUPLINGS.slice(0, result.length),
      y: result.map((errors) => errors[racer]),
    })),
    xLabel: "Coupling J",
    xRange: [0, COUPLINGS[COUPLINGS.length - 1]],
    isLinear: true,
    yRange: result.length < 2 ? [-1, 1] : undefined,
    onPick: (coupling) => app.set({ coupling: Number(coupling.toFixed(2)) }),
    more: ({ x, y, width, height }) => [
      { path: `M0 ${y(0)}H${width}M${x(now)} 0V${height}`, stroke: theme.ink },
      note("now", [x(now) + 4, 8 * theme.scale], theme.muted),
    ],
  });
  const title = `Estimate of log Z, less the exact one, after ${sweeps} sweeps`;
  return html`${chart(title, [result, theme, now], describe)}${scoreChart(race, setup.primaryScore)}`;
}
