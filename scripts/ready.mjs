// Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { stdio: ['ignore', process.stderr, process.stderr] });

if (modified('node_modules/.package-lock.json') < modified('package-lock.json'))
  run('npm ci --include=dev --ignore-scripts');
const sources = ['src', 'assembly'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => modified(join(folder, name))),
);
if (modified('dist/types/index.d.ts') < Math.max(...sources)) run('npm run --silent build');
