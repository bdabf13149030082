// The page's logic with no page, on the real engine.

import assert from "node:assert/strict";
import { App } from "../../www/ui/app.js";
import { eventually } from "./lab.js";
import { SelfCheck } from "../../www/ui/state/self-check.js";

// A player that is paused only cancels frames.
globalThis.cancelAnimationFrame = () => {};

/** An app on a lesson, or on the id of a built-in one. It is closed when the test ends. */
export async function openApp(t, lesson) {
  const app = new App([], {}, { changed() {}, announce() {} });
  t.after(() => app.close());
  await openIn(app, lesson);
  return app;
}

export async function openIn(app, lesson) {
  const experiment = { ...app.course.experimentOf(lesson), time: 0 };
  assert.ok(await app.navigation.open(experiment, { followsDefaults: true }), app.store.refusal);
}

/** What the student's banner says once the race has spent its budget. */
export async function bannerOf(app, time = app.player.length) {
  await app.player.seek(time);
  return eventually(() => {
    const { present, error } = app.part(SelfCheck).state();
    assert.ok(present?.verdict, error);
    return present.verdict;
  });
}
