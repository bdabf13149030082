// What the build supplies.

/** The engine's WebAssembly, gzipped, in base64. */
type Payload = string;

declare module "#built/payload" {
  const payload: Payload;
  export default payload;
}

declare module "#built/trial-worker" {
  /** The source of a classic script that serves `api/trials.js`. */
  export default function source(): string;
}

/** In the page's bundles, the payload. It stands outside `descentLabEngine`, so that a worker's script is short. */
declare const descentLabPayload: Payload;

/**
 * In the page's bundles, runs `engine/index.js`. The function needs nothing outside itself, so its text can start a worker.
 * @param payload A worker has none, and is sent the code in its first message.
 */
declare function descentLabEngine(payload?: Payload): typeof import("./engine/index.js");

declare module "#built/engine" {
  export default descentLabEngine;
}

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.webp" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare const DESCENT_LAB_VERSION: string;

declare module "temml/temml.js" {
  export { default } from "temml";
}

declare module "temml/contrib/*";

/** Only workers have it. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

/** The function that holds the page's own code. With the payload and the engine, its text fills a downloaded page. */
declare function descentLabScript(payload: Payload, engine: typeof descentLabEngine): unknown;

/** Comlink ships these types under another file name. */
declare module "comlink/dist/esm/node-adapter.mjs" {
  export default function nodeEndpoint(port: object): import("comlink").Endpoint;
}
