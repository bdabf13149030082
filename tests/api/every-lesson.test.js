// What must hold in every built-in lesson and each of its set-ups. Expected values come from a fresh race of the API.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, study } from "../../dist/index.js";
import { writeFile } from "../../www/formats/file.js";
import { readLesson, writeLesson } from "../../www/formats/lesson-file.js";
import { racesOf } from "../../www/formats/lesson.js";
import { markFile } from "../../www/labs/check/checking.js";
import { runningSetUp } from "../../www/ui/lesson-match.js";
import { applySetUp } from "../../www/ui/state/document.js";
import { Marker } from "../../www/ui/state/marker.js";
import { bannerOf, openApp, openIn } from "../support/app.js";
import { LESSONS, small, writtenOut } from "../support/lessons.js";

/** Where a race's racers are at a time, and their scores. */
function ending(config, length) {
  const race = createRace(config);
  if (race.config.clock === "cost") race.advanceTo(length);
  else race.step(length);
  const end = { runs: race.runs, scores: race.measure() };
  race.free();
  return end;
}

test("in every set-up, the figures of a study are read off its curves", async () => {
  for (const lesson of LESSONS) {
    for (const { config, length } of racesOf(lesson).slice(lesson.setups ? 1 : 0)) {
      const isQuick = ["surface", "registration"].includes(config.problem.kind);
      const options = {
        realizations: 5,
        workers: 0,
        length: isQuick ? length : writtenOut(config, length).length,
      };
      const { times, goal, racers } = await study(small(config), options);
      for (const { curve, crossings, medianReached, finalScore } of racers) {
        for (const centre of ["median", "mean"]) {
          const isUnder = curve[centre].map((score) => goal !== null && score < goal);
          const [reached = null, settled = null] = [
            times[isUnder.indexOf(true)],
            times[isUnder.lastIndexOf(false) + 1],
          ];
          assert.deepEqual(crossings[centre], { reached, settled }, lesson.id);
          assert.equal(finalScore[centre], curve[centre].at(-1), lesson.id);
        }
        assert.equal(medianReached, crossings.median.reached);
      }
    }
  }
});

test("each set-up is marked while it runs, and none is once the race is another", async (t) => {
  const app = await openApp(t, "valley");
  for (const lesson of LESSONS.filter(({ setups }) => setups)) {
    await openIn(app, lesson.id);
    for (const setUp of lesson.setups) {
      await app.edit(applySetUp(lesson, setUp));
      assert.equal(runningSetUp(app, lesson)?.label, setUp.label, lesson.id);
    }
  }
  await openIn(app, "curvature");
  await app.set({ formula: "x^2 + y^4" });
  assert.equal(runningSetUp(app, app.lesson), undefined);
});

test("as homework, every lesson gets the same mark from the page, the checker and a plain race", async (t) => {
  const app = await openApp(t, "valley");
  for (const { id, controls, ...written } of LESSONS) {
    const { config, length } = writtenOut(written.config, written.length);
    const racer = config.optimizers.length;
    const [[score, value]] = Object.entries(ending(config, length).scores[racer - 1]);
    const margin = 1e-9 * Math.abs(value) + 1e-300;
    for (const [goal, result] of [
      [value + margin, "met"],
      [value - margin, "not met"],
    ]) {
      const homework = { goal, score, racer };
      const lesson = readLesson(writeLesson({ title: id, config, length, controls, homework }));
      await openIn(app, lesson);
      const banner = await bannerOf(app);
      assert.deepEqual(banner, { result, score: value }, id);
      const marker = new Marker(lesson);
      await marker.prepare();
      const mark = await markFile(marker, new File([writeFile(app.whole)], "a.json"), { mayRunCode: false });
      marker.close();
      assert.deepEqual({ result: mark.result, score: mark.score }, banner, id);
    }
  }
});
