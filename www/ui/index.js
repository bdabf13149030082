// The page's entry: defines <descent-lab>.

import { DescentLabElement } from "./element.js";
import { engine } from "./state/bridge.js";

export { DescentLabElement };

/** The package's functions, from the one copy of the engine that this script holds. */
export const api = () => engine().api();

if (!customElements.get("descent-lab")) customElements.define("descent-lab", DescentLabElement);
