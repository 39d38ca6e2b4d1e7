import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');

// The files named *.check.ts are never run. They import the built package, so they see the declarations that users get.
test('the type-level assertions hold', async () => {
  const project = fileURLToPath(new URL('.', import.meta.url));
  const outcome = await new Promise((resolve) =>
    execFile(process.execPath, [tsc, '-p', project], (error, output) => resolve({ failed: error !== null, output })),
  );
  expect(outcome).toEqual({ failed: false, output: '' });
});
