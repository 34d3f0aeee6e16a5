import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const CONSOLE = "src/server/console/**";

export default defineConfig(
  globalIgnores(["build*/", "api/typescript/schema.d.ts"]),
  js.configs.recommended,
  { files: ["**/*.ts"], extends: [typescript.configs.strict] },
  { files: [CONSOLE], languageOptions: { globals: globals.browser } },
  { ignores: [CONSOLE], languageOptions: { globals: globals.node } },
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
);
