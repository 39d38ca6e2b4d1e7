import { execFileSync } from 'node:child_process';
import type { Contender, Scenario } from '../scenario.js';

const BARE = `import { DuckDBInstance } from '@duckdb/node-api';
const connection = await (await DuckDBInstance.create()).connect();
console.log((await connection.runAndReadAll('SELECT 1')).getRows().join());`;

function command(name: string, args: readonly string[]): Contender {
  let printed = '';
  const trial = {
    async run() {
      printed = execFileSync(process.execPath, args, { encoding: 'utf8' });
    },
    rows: async () => [[printed.match(/\d+/g)?.at(-1)]],
    close: async () => {},
  };
  return { name, open: async () => trial };
}

export const scenarios: Scenario[] = [
  {
    name: 'start-up',
    contenders: [
      command('unshuffle', ['bin/unshuffle.cjs', 'sql', 'SELECT 1']),
      command('bare DuckDB script', ['--input-type=module', '-e', BARE]),
    ],
  },
];
