// The types of "descent-lab/element". JSDoc cannot add to the browser's own interfaces.

import { DescentLabElement } from "./element.js";
import type { Standings } from "./element.js";
import type { FullConfig } from "../api/types.js";

export { DescentLabElement, type Standings };

export interface DescentLabEvents {
  progress: CustomEvent<Standings>;
  finish: CustomEvent<Standings>;
  configchange: CustomEvent<{ config: FullConfig }>;
}

interface Listeners {
  addEventListener<Type extends keyof DescentLabEvents>(
    type: Type,
    listener: (event: DescentLabEvents[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "descent-lab": Listeners & DescentLabElement;
  }
}
