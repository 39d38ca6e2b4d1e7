import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { compile } from './compile.js';

// The files named *.check.ts are never run. They import the built package, so they see the declarations that users get.
test('the type-level assertions hold', async () => {
  expect(await compile(fileURLToPath(new URL('.', import.meta.url)))).toEqual({ failed: false, output: '' });
});
