import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');

/** Type-checks the project in a folder. */
export function compile(folder) {
  return new Promise((resolve) =>
    execFile(process.execPath, [tsc, '-p', folder], (error, output) => resolve({ failed: error !== null, output })),
  );
}
