// Checks that imports run one way between the folders of src/: each may import only from a lower layer.
// Within the folders of ACYCLIC, no file may import itself through others either.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const LAYERS = [
  ['errors', 'text'],
  ['collections'],
  ['values'],
  ['plan'],
  ['settings', 'hashing', 'sql'],
  ['duckdb', 'kernel'],
  ['storage', 'functions'],
  ['tables', 'analysis'],
  ['rules'],
  ['physical'],
  ['execution'],
  ['commands'],
  ['engines'],
  ['engines/embedded', 'engines/spark'],
  ['dataframe'],
  ['session'],
  ['advisor'],
  ['report'],
  ['index.ts'],
  ['cli'],
];

const ACYCLIC = ['analysis'];

const ranks = new Map(LAYERS.flatMap((layer, rank) => layer.map((folder) => [folder, rank])));
const folderOf = (path) => [2, 1].map((depth) => path.split('/', depth).join('/')).find((name) => ranks.has(name));

const faults = [];
const importsOf = new Map();
for (const file of readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'))) {
  const from = folderOf(file);
  if (!from) faults.push(`src/${file} is in no layer`);
  for (const [, target] of readFileSync(`src/${file}`, 'utf8').matchAll(/(?:from |import\(?\s?)'(\.[^']+)\.js'/g)) {
    const imported = posix.join(posix.dirname(file), `${target}.ts`);
    const to = folderOf(imported);
    if (from === to && ACYCLIC.includes(from)) importsOf.set(file, [...(importsOf.get(file) ?? []), imported]);
    if (from !== to && !(ranks.get(to) < ranks.get(from))) faults.push(`src/${file} must not import ${target}.js`);
  }
}

const visited = new Set();
function findCycles(file, path) {
  if (path.includes(file)) faults.push(`Import cycle: ${[...path.slice(path.indexOf(file)), file].join(' -> ')}`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const imported of importsOf.get(file) ?? []) findCycles(imported, [...path, file]);
}
for (const file of importsOf.keys()) findCycles(file, []);

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
