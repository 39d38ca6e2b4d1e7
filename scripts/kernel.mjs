// Compiles the kernel's loops in assembly/ to WebAssembly, with a TypeScript interface for what they export.
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';

const OUTPUT = 'src/kernel/generated/loops.ts';
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = ['scripts/kernel.mjs', ...readdirSync('assembly').map((name) => `assembly/${name}`)];

if (modified(OUTPUT) < Math.max(...sources.map(modified))) {
  const { main } = await import('assemblyscript/asc');
  const files = new Map();
  const flags =
    'assembly/index.ts --outFile loops.wasm --bindings raw -O3 --noAssert --disableWarning 201 --debug --enable simd --runtime stub --importMemory --noExportMemory';
  const { error, stderr } = await main(flags.split(' '), { writeFile: (name, content) => files.set(name, content) });
  if (error) throw new Error(stderr.toString());
  // Called without the compiler's glue code, a function gives a boolean as 0 or 1.
  const methods = [...files.get('loops.d.ts').matchAll(/export function (.*)/g)].map(
    ([, method]) => `  ${method.replace(/: boolean;$/, ': 0 | 1;')}\n`,
  );
  const bytes = Buffer.from(files.get('loops.wasm')).toString('base64');
  mkdirSync('src/kernel/generated', { recursive: true });
  writeFileSync(OUTPUT, `export interface Loops {\n${methods.join('')}}\n\nexport const WASM: string = '${bytes}';\n`);
}
