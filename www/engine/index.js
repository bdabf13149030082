// All that runs off the page's thread. The page runs it on its own thread only where workers are forbidden.

import { expose } from "comlink";
import { Desk } from "./desk.js";
import { Session } from "./session.js";

export * as api from "../api/index.js";

export { compiled } from "../api/init.js";

export const services = { session: () => new Session(), desk: () => new Desk() };

/**
 * Makes this worker one of the services.
 * @param {keyof typeof services} name
 */
export function serve(name) {
  expose(services[name]());
}
