// What the aligner runs in a worker.

export { Desk as Service } from "../../engine/desk.js";
