import js from "@eslint/js";
import globals from "globals";

const built = {
  DESCENT_LAB_VERSION: "readonly",
  FileReaderSync: "readonly",
  descentLabScript: "readonly",
  descentLabEngine: "readonly",
  descentLabPayload: "readonly",
};

export default [
  { ignores: ["python/descent_lab/assets/", "build", "dist", "target", "results"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { files: ["www/**", "src/**"], languageOptions: { globals: { ...globals.browser, ...built } } },
  { files: ["scripts/**", "examples/**", "www/command/**"], languageOptions: { globals: globals.node } },
  // Tests and benchmarks also hold functions that run in a page.
  { files: ["tests/**", "bench/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
