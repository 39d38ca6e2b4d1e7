// Writes the tables anew, and keeps them with Spark's answers to queries.sql.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sorted } from '../support/rows.js';
import { beside, startLake, statementsIn } from './lake.js';

const root = mkdtempSync(join(tmpdir(), 'lake-'));
const lake = startLake(root);
try {
  await lake.write('lake');
  const answers: string[] = [];
  for (const sql of statementsIn('queries.sql')) {
    const { rows = [], ...rest } = await lake.attempt(sql);
    answers.push(JSON.stringify({ sql, ...rest, rows: sorted(rows) }));
  }
  writeFileSync(beside('answers.json'), `[\n${answers.join(',\n')}\n]\n`);
  execFileSync('tar', ['-czf', beside('tables.tar.gz'), '--exclude=*.crc', '-C', root, 'hadoop', 'lake']);
} finally {
  await lake.close();
  rmSync(root, { recursive: true });
}
