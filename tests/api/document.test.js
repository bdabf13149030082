// The page's logic, with no page: seeded random actions, refusals, cancels and undos on the real engine.
// What must show is worked out by a fresh race of the public API.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createRace } from "../../dist/index.js";
import { WorkerEnded } from "../../www/api/threads.js";
import { Marker } from "../../www/ui/state/marker.js";
import {
  addRacer,
  applySetUp,
  duplicateRacer,
  keep,
  raceDraft,
  removeRacer,
  respond,
  setDraft,
} from "../../www/ui/state/document.js";
import { Job } from "../../www/ui/state/job.js";
import { Store } from "../../www/ui/state/store.js";
import { openApp } from "../support/app.js";
import { COURSE } from "../support/lessons.js";
import { randoms } from "../support/pictures.js";

async function assertShowsWhatRuns(app) {
  await app.store.settled;
  await app.player.refresh();
  const race = createRace(app.experiment.config);
  // The page lists the changes as they were made, and the engine by racer.
  const changes = app.runner.config.changes.toSorted(
    (a, b) => a.racer - b.racer || a.iteration - b.iteration,
  );
  assert.deepEqual({ ...app.runner.config, changes }, race.config);
  race.seek(app.player.time);
  assert.deepEqual(app.player.frame.runs, race.runs);
  const { result } = app.studies.study;
  if (result)
    assert.deepEqual(result.config, race.config, "a study shows only beside the race that it is of");
  race.free();
}

const codeNumbered = (count) => `const step = ({ x }) => ({ x: x.map((x) => x / 2) }); // ${count}`;
const typedIn = ({ drafts, experiment }) => [
  ...drafts,
  ...experiment.config.optimizers.map(({ code }) => code),
];

/** The things that a user can do. Each gives what the store answers, or nothing if it is no edit. */
function actionsOf(app, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const racers = () => [...app.experiment.config.optimizers.keys()];
  const custom = () =>
    pick(racers().filter((racer) => app.experiment.config.optimizers[racer].kind === "custom"));
  const names = () => app.runner.config.optimizers.map(({ label }) => label);
  let count = 0;
  return {
    setting: () =>
      app.set(
        pick([
          { condition: pick([2, 30, -1, "x"]) },
          { shape: pick(["valley", "saddle", "nope"]) },
          { seed: pick([3, 0.5]) },
          { length: pick([40, 0]) },
        ]),
      ),
    steer: () => app.steer(pick(racers()), { stepSize: pick([0.1, 0.3, 0, null]) }),
    add: () => app.edit(addRacer({ kind: pick(["adam", "custom", "custom", "sag"]) }, "New", names())),
    duplicate: () => app.edit(duplicateRacer(pick(racers()), names())),
    type: (racer = custom()) =>
      racer >= 0 && app.edit(setDraft(racer, pick([codeNumbered(count++), `broken ( ${count++}`]))),
    raceCode: (racer = custom()) => racer >= 0 && app.edit(raceDraft(racer)),
    setUp: () => app.edit(applySetUp(app.lesson, pick(app.lesson.setups))),
    keepFile: () => app.edit(keep("lab", { file: count++ })),
    remove: () => app.edit(removeRacer(pick(racers()))),
    open: () => app.navigation.openLesson(pick(["valley", "step-size"])),
    undo: () => app.store.undo(),
    redo: () => app.store.redo(),
    seek: () => void app.player.seek(Math.floor(random() * 30)),
    study: () => void app.studies.runStudy({ realizations: 2 }),
    cancel: () => void app.studies.cancelStudy(),
  };
}

for (const seed of [1, 2, 3]) {
  test(`seed ${seed}: what shows is what runs, a refusal changes nothing, and nothing typed is lost`, async (t) => {
    const [app, random] = [await openApp(t, "valley"), randoms(seed)];
    const actions = Object.entries(actionsOf(app, random));
    const [past, future, seen] = [[], [], new Set()];
    for (let turn = 0; turn < 150; turn++) {
      const [[name, act], before] = [actions[Math.floor(random() * actions.length)], app.document];
      const isTaken = await act();
      const after = app.document;
      seen.add(`${name} ${isTaken}`);
      if (name === "undo" || name === "redo") {
        const [from, to] = name === "undo" ? [past, future] : [future, past];
        if (from.length > 0) to.push(before);
        assert.equal(after, from.pop() ?? before);
      } else if (isTaken) {
        past.push(before);
        future.length = 0;
      } else assert.equal(after, before);
      // Only removing a racer, opening another lesson, or replacing it on purpose, takes code off the page.
      if (!["remove", "open", "undo", "redo", "type", "raceCode"].includes(name))
        for (const code of typedIn(before).filter(Boolean)) assert.ok(typedIn(after).includes(code), name);
      if (!["keepFile", "undo", "redo"].includes(name)) assert.equal(after.kept, before.kept);
      await assertShowsWhatRuns(app);
    }
    assert.ok(
      ["setting true", "setting false", "type true", "undo true"].every((outcome) => seen.has(outcome)),
    );
  });

  test(`seed ${seed}: the same holds when nothing is waited for`, async (t) => {
    const [app, random] = [await openApp(t, "valley"), randoms(10 + seed)];
    const actions = Object.values(actionsOf(app, random));
    for (let burst = 0; burst < 15; burst++) {
      for (let turn = 0; turn < 6; turn++) actions[Math.floor(random() * actions.length)]();
      await assertShowsWhatRuns(app);
    }
  });
}

test("a drag is one Undo, and its values never queue", async () => {
  const prepared = [];
  const store = new Store({
    prepare: async (next) => (prepared.push(next), () => next),
    time: () => 0,
    onTaken() {},
    changed() {},
  });
  await store.dispatch(() => "start");
  const gesture = {};
  await store.dispatch(() => "first", { gesture });
  for (let move = 0; move < 100; move++) store.dispatch(() => move, { gesture });
  await store.settled;
  assert.deepEqual(prepared, ["start", "first", 99]);
  await store.undo();
  assert.deepEqual([store.document, store.canUndo], ["start", false]);
  await store.redo();
  assert.equal(store.document, 99);
});

test("a result shows only for its inputs, even if it comes after that of later ones", async () => {
  const [job, slow] = [new Job(() => {}), { resolve() {} }];
  const first = job.start(["a"], () => new Promise((resolve) => (slow.resolve = resolve)));
  await job.start(["b"], async () => "of b");
  slow.resolve("of a");
  await first;
  assert.deepEqual(
    [job.stateFor(["a"]).result, job.stateFor(["b"]).result, job.newest],
    [undefined, "of b", "of b"],
  );
});

test("progress that comes after the result does not take its place", async () => {
  const [job, late] = [new Job(() => {}), {}];
  await job.start(["a"], async (_, report) => ((late.report = report), "whole"));
  late.report("nine tenths");
  assert.deepEqual([job.stateFor(["a"]).result, job.newest], ["whole", "whole"]);
});

test("presses on a paused racer's step leave one change, which a copy of the racer has too", async (t) => {
  const app = await openApp(t, "valley");
  await app.player.seek(10);
  for (const stepSize of [1, 1.1, 1.2]) await app.steer(0, { stepSize });
  await app.edit(duplicateRacer(0, ["SGD", "Momentum", "Nesterov"]));
  assert.deepEqual(
    app.experiment.config.changes,
    [0, 3].map((racer) => ({ racer, iteration: 10, set: { stepSize: 1.2 } })),
  );
});

test("a homework refuses every edit of the race but those of its controls", async (t) => {
  const { config } = COURSE.find("valley");
  const app = await openApp(t, {
    title: "Set",
    config,
    length: 50,
    controls: ["stepSize@1"],
    homework: { goal: 0.1 },
  });
  const locked = [
    app.set({ start: [0, 0] }),
    app.set({ length: 500 }),
    app.set({ stepSize: 1 }, { racers: [1] }),
    app.set({ label: "Momentum" }, { racers: [0] }),
    app.edit(addRacer({ kind: "lbfgs" }, "SGD", [])),
  ];
  assert.deepEqual(await Promise.all(locked), [false, false, false, false, false]);
  assert.ok(await app.set({ stepSize: 1 }, { racers: [0] }));
});

test("work that was cancelled for other inputs is done again if its own come back", async () => {
  const job = new Job(() => {});
  const work = async (signal) => (await null, signal.throwIfAborted(), "whole");
  const first = job.start(["a"], work);
  job.ensure(["b"], work);
  await first;
  job.ensure(["a"], work);
  await sleep(0);
  assert.equal(job.stateFor(["a"]).result, "whole");
});

test("the race goes on after its worker has died in a call that is no step", async (t) => {
  const app = await openApp(t, "valley");
  await assert.rejects(app.runner.call(() => Promise.reject(new WorkerEnded("Out of memory"))));
  await app.player.seek(7);
  await assertShowsWhatRuns(app);
  assert.deepEqual([app.store.refusal, app.player.frame.time], ["", 7]);
});

test("after its worker has died, a paused race still answers from the frame that shows", async (t) => {
  const app = await openApp(t, "valley");
  await app.player.seek(7);
  await assert.rejects(app.runner.call(() => Promise.reject(new WorkerEnded("Out of memory"))));
  assert.deepEqual(await app.runner.call((session) => session.runs()), app.player.frame.runs);
});

test("a tuning outlasts a change of step, and goes when other strokes are painted", async (t) => {
  const image = { width: 8, height: 8, data: Array.from({ length: 64 }, (_, at) => at % 8) };
  const strokes = [0, 1].map((label) => ({ label, radius: 100, points: [200 + 600 * label, 500] }));
  const config = { problem: { kind: "strokes", image, strokes }, optimizers: [{ kind: "sgd" }] };
  const app = await openApp(t, { title: "Paint", config });
  app.studies.runTuning({ realizations: 2 });
  assert.ok(await app.set({ stepSize: 0.1 }, { racers: [0] }), app.store.refusal);
  assert.ok(app.studies.tuning.isRunning || app.studies.tuning.result);
  await app.set({ strokes: [...strokes, { label: 1, radius: 7, points: [500, 300] }] });
  assert.deepEqual(app.studies.tuning, { error: "", isRunning: false });
});

const homeworkOn = (controls) => ({
  title: "Set",
  config: COURSE.find("valley").config,
  length: 50,
  controls,
  homework: { goal: 0.1 },
});

test("a student who goes to another lesson and back finds their homework as they left it", async (t) => {
  const homework = homeworkOn(["stepSize"]);
  const app = await openApp(t, homework);
  await app.set({ stepSize: 1.25 }, { racers: [0] });
  await app.edit(respond({ answer: "It overshoots." }));
  const { config, response } = app.experiment;
  for (const lesson of ["valley", "step-size"]) await app.navigation.openLesson(lesson);
  assert.equal(app.experiment.response, undefined);
  await app.navigation.openLesson(structuredClone(homework));
  assert.deepEqual([app.experiment.config, app.experiment.response], [config, response]);
  await assertShowsWhatRuns(app);
});

test("an answer to a part of an assignment is unsaved work, until it is in a file", async (t) => {
  const app = await openApp(t, {
    ...homeworkOn([]),
    homework: undefined,
    assignment: { parts: [{ kind: "words" }] },
  });
  const unsaved = [app.navigation.hasUnsavedWork];
  for (const words of ["It overshoots.", "It settles."]) {
    await app.edit(respond({ parts: [words] }));
    unsaved.push(app.navigation.hasUnsavedWork);
    app.navigation.markSaved();
    unsaved.push(app.navigation.hasUnsavedWork);
  }
  assert.deepEqual(unsaved, [false, true, false, true, false]);
});

test("stepping past the end of a homework leaves its budget alone in a link or a file", async (t) => {
  const app = await openApp(t, homeworkOn([]));
  await app.runner.step(60);
  assert.deepEqual([app.player.length, app.whole.length], [60, 50]);
});

test("where a homework lets the length change, a hand-in is replayed for its own", async (t) => {
  const homework = homeworkOn(["length"]);
  const marker = new Marker(homework);
  t.after(() => marker.close());
  await marker.prepare();
  const { score } = await marker.verdictOn(await marker.taskOf({ config: homework.config, length: 80 }), {});
  const race = createRace(homework.config);
  race.step(80);
  assert.equal(score, race.measure()[0].value);
  race.free();
});
