import js from "@eslint/js";
import typescript from "typescript-eslint";

// Paths are from the repository's root, where `make lint` runs this.
export default [
  { ignores: ["sdk/nodejs", ".cache", "dist", "**/bin", "**/lib", "**/cdk.out", "**/.venv"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  // tsc, or a test's own run, reports undefined names.
  { rules: { "no-undef": "off" } },
];
