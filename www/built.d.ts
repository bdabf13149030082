// What the build supplies.

declare module "#built/payload" {
  /** The engine's WebAssembly, as xz, in base64. */
  const payload: string;
  export default payload;
}

declare module "#built/trial-worker" {
  /** The source of a classic script that runs `api/trial-worker.js`. */
  const source: string;
  export default source;
}

declare module "#built/engine" {
  /** Runs `engine/index.js`. The function needs nothing outside itself, so its text can start a worker. */
  export default function engine(): typeof import("./engine/index.js");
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

/** True in the page's bundles, which leave out what only Node needs. */
declare const DESCENT_LAB_IN_PAGE: boolean;

declare module "jpeg-js/lib/decoder.js" {
  const decode: typeof import("jpeg-js").decode;
  export default decode;
}

/** The function that holds the whole page's code. Its text fills a downloaded page. */
declare function descentLabScript(): unknown;

/** Comlink ships these types under another file name. */
declare module "comlink/dist/esm/node-adapter.mjs" {
  export default function nodeEndpoint(port: object): import("comlink").Endpoint;
}
