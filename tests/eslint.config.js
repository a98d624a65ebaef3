import js from '@eslint/js';
import globals from 'globals';

// Run from the repository's root, so that it covers the console's scripts and the load tests too.
export default [
  { ignores: ['target/', '**/.venv/', '**/.tools/', '.counterfoil/'] },
  js.configs.recommended,
  { files: ['crates/**', 'services/**'], languageOptions: { sourceType: 'script', globals: globals.browser } },
  { files: ['loadtest/**'], languageOptions: { globals: globals.node } },
  { files: ['tests/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
