// Checks that imports run one way between the folders of src/: each may import only from a lower layer.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const LAYERS = [
  ['errors', 'text'],
  ['collections'],
  ['values'],
  ['plan'],
  ['settings', 'hashing', 'sql'],
  ['duckdb'],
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

const ranks = new Map(LAYERS.flatMap((layer, rank) => layer.map((folder) => [folder, rank])));
const folderOf = (path) => [2, 1].map((depth) => path.split('/', depth).join('/')).find((name) => ranks.has(name));

const faults = [];
for (const file of readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'))) {
  const from = folderOf(file);
  if (!from) faults.push(`src/${file} is in no layer`);
  for (const [, target] of readFileSync(`src/${file}`, 'utf8').matchAll(/(?:from |import\(?\s?)'(\.[^']+)\.js'/g)) {
    const to = folderOf(posix.join(posix.dirname(file), `${target}.ts`));
    if (from !== to && !(ranks.get(to) < ranks.get(from))) faults.push(`src/${file} must not import ${target}.js`);
  }
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
