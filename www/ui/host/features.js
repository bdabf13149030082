// What the app needs of a browser.

/** The smallest module with a SIMD instruction: one function that returns a vector of zeros. */
const SIMD = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
];

/** A plain message if this browser cannot run the app. */
export function missingFeature() {
  const needs = {
    "WebAssembly with SIMD": globalThis.WebAssembly?.validate(new Uint8Array(SIMD)),
    "compression streams": "DecompressionStream" in globalThis,
    "recent JavaScript":
      "toSorted" in Array.prototype && "canParse" in URL && "adoptedStyleSheets" in document,
  };
  const [name] = Object.entries(needs).find(([, isThere]) => !isThere) ?? [];
  return (
    name &&
    `Descent Lab needs ${name}, which this browser lacks or has turned off. Chrome 120, Firefox 121, Safari 17 and later ones have it.`
  );
}

/** Throws a plain message if this browser or this page cannot run the app. */
export async function checkFeatures() {
  const missing = missingFeature();
  if (missing) throw new Error(missing);
  await WebAssembly.compile(new Uint8Array(SIMD)).catch((cause) => {
    throw new Error(
      "This page's content security policy forbids WebAssembly. Its script-src needs 'wasm-unsafe-eval'.",
      { cause },
    );
  });
}
