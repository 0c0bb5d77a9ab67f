import js from "@eslint/js";
import globals from "globals";

import unchecked from "./.ci/unchecked-scripts.js";

export default [
  { ignores: [...unchecked, ".venv/", "benchmarks/.peers/", "build/", "clients/typescript/", "dist/"] },
  js.configs.recommended,
  { files: ["**/static/**", "tests/**"], languageOptions: { globals: globals.browser } },
  { files: ["**/service-worker.js"], languageOptions: { globals: globals.serviceworker } },
  { files: [".ci/**", "tests/scripts/**", "tests/sign_on/**"], languageOptions: { globals: globals.nodeBuiltin } },
];
