// Bundles the library and the command, because loading hundreds of modules one by one would double start-up time.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import './grammar.mjs';
import './kernel.mjs';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: {
    index: 'src/index.ts',
    cli: 'src/cli/main.ts',
    'kernel-worker': 'src/kernel/worker.ts',
    'duckdb-process': 'src/engines/embedded/duckdb-process.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
  logLevel: 'warning',
});
const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
execFileSync(process.execPath, [join(typescript, 'bin/tsc'), '--emitDeclarationOnly', '--noCheck'], {
  stdio: 'inherit',
});
