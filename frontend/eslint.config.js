import js from "@eslint/js";
import accessibility from "eslint-plugin-jsx-a11y";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(globalIgnores(["dist", "src/bindings.ts"]), js.configs.recommended, {
  files: ["**/*.{ts,tsx}"],
  extends: [
    typescript.configs.strictTypeChecked,
    hooks.configs.flat.recommended,
    accessibility.flatConfigs.recommended,
  ],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    // A region that scrolls must be reachable by keyboard.
    "jsx-a11y/no-noninteractive-tabindex": ["error", { roles: ["region"] }],
    // It advises the React compiler, which this build does not use.
    "react-hooks/incompatible-library": "off",
    "no-restricted-syntax": [
      "error",
      {
        selector: "JSXAttribute[name.name='dangerouslySetInnerHTML'], MemberExpression[property.name='innerHTML']",
        message: "Remembered text and commands must stay text.",
      },
    ],
  },
});
