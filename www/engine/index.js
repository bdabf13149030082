// All that runs off the page's thread. The page runs it on its own thread only where workers are forbidden.

import { answerCalls } from "../api/threads.js";
import { trials } from "../api/trials.js";
import { Session } from "./session.js";

export { compiled } from "../api/init.js";

/**
 * The package's functions. The bundler sets up a required module on first use, so a race's worker starts without them.
 * @returns {typeof import("../api/index.js")}
 */
export const api = () => require("../api/index.js"); // eslint-disable-line no-undef

/**
 * A race's session, or the service in a lab's worker.js. The bundler includes every file of that name.
 * @param {string} [lab]
 * @returns {Promise<{ start: Session["start"], free(): void }>}
 */
export async function createService(lab) {
  return lab === undefined ? new Session() : new (await import(`../labs/${lab}/worker.js`)).Service();
}

/**
 * Makes this worker a service.
 * @param {string} [lab]
 */
export async function serve(lab) {
  answerCalls(await createService(lab));
}

/** Makes this worker run the trials of a study. */
export function serveTrials() {
  answerCalls(trials);
}
