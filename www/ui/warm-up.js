// Much of the first drawing is spent on things that a browser does only once: it compiles code, and loads fonts.
// The page has nothing else to do while the engine starts, so it does those things then.

import { nodesOf } from "./markdown.js";
import { nextTask } from "./state/bridge.js";

const SAMPLE =
  "Some *plain* and **bold** words, and $\\theta_{t+1} = \\frac{1}{n} \\sum_i (\\eta \\nabla f)^2$";

/**
 * Each step is a task of its own, since a worker cannot start while the page is busy.
 * @param {ShadowRoot} root Where the page will be drawn.
 */
export async function warmUp(root) {
  await nextTask();
  const nodes = nodesOf(SAMPLE);
  await nextTask();
  const holder = root.querySelector(".placeholder")?.appendChild(document.createElement("span"));
  holder?.append(...nodes);
  holder?.getBoundingClientRect();
  holder?.remove();
}
