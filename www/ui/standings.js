// Who is winning a race, as far as it has been run.

import { listed } from "./words.js";

/** @import { Race } from "./app.js" */

/**
 * The goal that the racers race to be first at. A homework has none, since it is judged at the end of its budget.
 * @param {Race} race
 */
export const finishLine = ({ app, setup }) => (app.lesson?.homework ? null : setup.about.goal);

/**
 * When a racer's score first fell under a goal, on the race's clock.
 * @param {Race} race
 * @param {number} racer
 * @returns {number | undefined}
 */
export function arrival(race, racer, goal = finishLine(race)) {
  const { setup, config, frame } = race;
  const trace = frame.traces[racer];
  return goal === null
    ? undefined
    : trace[config.clock][trace.scores[setup.primaryScore].findIndex((score) => score < goal)];
}

/**
 * The racers with the least of some figure. There are several in a tie, and none if no figure is a number.
 * @param {(number | undefined)[]} figures
 */
function leaders(figures) {
  const least = Math.min(...figures.filter((figure) => figure !== undefined).filter(Number.isFinite));
  return [...figures.keys()].filter((racer) => figures[racer] === least && least < Infinity);
}

/** @type {(race: Race, goal?: number | null) => number[]} */
export const firstToGoal = (race, goal) => leaders(race.labels.map((_, racer) => arrival(race, racer, goal)));

/** @type {(race: Race) => number[]} */
export const lowestAtEnd = ({ labels, latest }) => leaders(labels.map((_, racer) => latest(racer)));

/** @type {(race: Race, racers: number[]) => string} */
export const namesOf = ({ labels }, racers) => listed(racers.map((racer) => labels[racer]));
