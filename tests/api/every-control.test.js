// Each control that the builder can offer, in each lesson set as homework, where every default is written out.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { parseControl } from "../../www/formats/lesson.js";
import { Marker } from "../../www/ui/state/marker.js";
import { settable } from "../../www/ui/state/settable.js";
import { openApp, openIn } from "../support/app.js";
import { LESSONS, writtenOut } from "../support/lessons.js";

const OTHER_DATA = {
  parameters: () => [{ a: 3 }],
  constraints: () => [["x <= -0.5"], ["x >= 0.5"]],
  matrix: () => [
    [
      [2, 1],
      [1, 3],
    ],
  ],
  eigenvalues: () => [[1, 2]],
  linear: ({ params }) => [params.map((_, index) => index)],
};

/** Values that a student could give a setting, other than the one that it has. */
function otherValues({ allowed, slider, value, key }, { scene, about }) {
  const { type, min, max, whole } = allowed;
  if (type === "flag") return [!value];
  if (type === "choice") return allowed.options.map(({ key }) => key).filter((key) => key !== value);
  if (type === "numbers") return [value.map((part) => part + 0.25)];
  if (key === "set")
    return ["ball", "simplex"]
      .filter((kind) => kind !== value.kind)
      .map((kind) => ({ ...value, kind, radius: 0.1 }));
  if (type === "data") return OTHER_DATA[key](about);
  if (type === "group") return [{ ...value, kind: "inverse", after: 3 }];
  if (type === "text")
    return {
      formula: ["x^2 + y^4"],
      rowLoss: ["(p - y)^4 / 100"],
      first: scene.drawing?.nodes.map(({ name }) => name),
    }[key];
  const all = [value / 2, value + 1, slider?.from, slider?.to, 0.5, Math.min(max, 1)].map((one) =>
    whole ? Math.round(one) : one,
  );
  return all.filter((one) => one !== value && one >= min && one <= max);
}

/** A digest of the run to its end: its time axis, its curves and its picture. */
async function runOf(app) {
  await app.player.seek(app.player.length);
  const { frame, clock, setup } = app.race();
  const bytes = (_, part) => (ArrayBuffer.isView(part) ? createHash("md5").update(part).digest("hex") : part);
  return JSON.stringify([clock.label, frame.traces, frame.view, setup.scene.counted], bytes);
}

for (const { id, ...written } of LESSONS) {
  test(`in ${id}, each control changes the run, and is no breach`, async (t) => {
    const race = writtenOut(written.config, written.length);
    const app = await openApp(t, { title: id, ...race });
    const controls = settable(app.race(), []).map(([control]) => control);
    const lesson = { title: id, ...race, controls, homework: { goal: 0 } };
    await openIn(app, lesson);
    const marker = new Marker(lesson);
    t.after(() => marker.close());
    await marker.prepare();
    const [before, { setup, player }, idle] = [await runOf(app), app.race(), []];
    const sheets = player.racerSheets;
    for (const control of controls) {
      const { key, racer: only } = parseControl(control);
      const named = (sheet) => sheet.find((entry) => entry.key === key && entry.active);
      const ofRace = only === undefined && named([...setup.problemSheet, ...setup.raceSheet]);
      const racers = [...sheets.keys()].filter((racer) => (only ?? racer) === racer && named(sheets[racer]));
      let [hasChanged, refusal] = [false, ""];
      for (const value of otherValues(ofRace || named(sheets[racers[0]]), setup)) {
        if (!(await app.set({ [key]: value }, ofRace ? {} : { racers }))) {
          refusal = app.store.refusal;
          continue;
        }
        for (const racer of racers) assert.deepEqual(app.whole.config.optimizers[racer][key], value, control);
        assert.deepEqual((await marker.taskOf(app.whole)).breaches, [], control);
        hasChanged = (await runOf(app)) !== before;
        await app.store.undo();
        if (hasChanged) break;
      }
      // One of the lesson's racers may rule every other value out, as L-BFGS does projection. The page then says so.
      if (!hasChanged && !/of racer \d/.test(refusal)) idle.push(control);
    }
    // A parameter has an effect only once a formula names it.
    assert.deepEqual(
      idle.filter((control) => control !== "parameters" || written.config.problem.parameters),
      [],
    );
  });
}
