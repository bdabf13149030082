// Who is winning a race, as far as it has been run.

/** @import { Race } from "./app.js" */

/**
 * When a racer's score first fell under the goal, on the race's clock.
 * @param {Race} race
 * @param {number} racer
 * @returns {number | undefined}
 */
export function arrival({ setup, config, frame }, racer) {
  const [{ goal }, trace] = [setup.about, frame.traces[racer]];
  return goal === null
    ? undefined
    : trace[config.clock][trace.scores[setup.primaryScore].findIndex((score) => score < goal)];
}

/**
 * The racer that reached the goal before all others, and when. A tie has no winner.
 * @param {Race} race
 */
export function firstToGoal(race) {
  const times = race.labels.map((_, racer) => arrival(race, racer) ?? Infinity);
  const time = Math.min(...times);
  const isClear = time < Infinity && times.indexOf(time) === times.lastIndexOf(time);
  return isClear ? { racer: times.indexOf(time), time } : undefined;
}

/** @param {Race} race */
export function lowestAtEnd({ labels, latest }) {
  const ends = labels
    .map((_, racer) => latest(racer) ?? NaN)
    .map((end) => (Number.isNaN(end) ? Infinity : end));
  return ends.indexOf(Math.min(...ends));
}
