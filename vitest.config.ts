import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const alias = { unshuffle: fileURLToPath(new URL('src/index.ts', import.meta.url)) };

/** These kill, race or break a writer at every one of its steps, which takes as long as all the other tests. */
const FAULTS = [
  'test/**/{failures,faults,races,rivals}.test.ts',
  'test/tables/commits.test.ts',
  'test/text/swaps.test.ts',
  'test/session/process.test.ts',
];
/** These change modules or the environment. The others share a process, and so load the library once. */
const ISOLATED = ['test/{remote,s3}/**/*.test.ts', 'test/tables/pinned-files.test.ts'];
const INTEROP = ['test/interop/**/*.test.ts'];

const project = (name: string, include: string[], exclude: string[], options: object = {}) => ({
  resolve: { alias },
  test: { name, include, exclude, testTimeout: 120_000, hookTimeout: 120_000, ...options },
});

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      project('unit', ['test/**/*.test.ts'], [...FAULTS, ...ISOLATED, ...INTEROP], { isolate: false }),
      project('isolated', ISOLATED, FAULTS),
      project('faults', FAULTS, INTEROP),
      project('interop', INTEROP, [], { testTimeout: 600_000, hookTimeout: 600_000, fileParallelism: false }),
    ],
  },
});
