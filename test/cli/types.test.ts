import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedSession, tempFolder } from '../support/session.js';
import { compile } from '../types/compile.js';
import { unshuffle } from './command.js';

const { spark, folder } = await sharedSession();
for (const sql of [
  'CREATE TABLE daily_rides (id BIGINT NOT NULL, fare DECIMAL(8,2), tags ARRAY<STRING>) USING parquet',
  'CREATE DATABASE daily',
  "CREATE VIEW daily.rides AS SELECT map(1, X'00') AS `a\"\nb`, named_struct('*/ x', 1.5D) AS place, NULL AS nothing",
  'CREATE VIEW `2026` AS SELECT true AS ok',
])
  await spark.execute(sql);

test('it prints the row type of a table', async () => {
  expect((await unshuffle(folder, ['types', 'daily_rides'])).stdout).toContain(`export interface DailyRides {
  /** bigint */
  id: bigint;
  /** decimal(8,2) */
  fare: string | null;
  /** array<string> */
  tags: readonly (string | null)[] | null;
}`);
});

test('what it prints for a whole warehouse compiles, whatever the names', async () => {
  const project = tempFolder();
  const use = `export const row: Tables['daily.rides'] = { 'a"\\nb': new Map([[1, new Uint8Array()]]), place: { '*/ x': 1.5 }, nothing: null };
    export const ok: Tables['2026']['ok'] = true;
    // @ts-expect-error
    export const id: Tables['daily_rides']['id'] = null;`;
  writeFileSync(join(project, 'tables.ts'), (await unshuffle(folder, ['types'])).stdout + use);
  writeFileSync(
    join(project, 'tsconfig.json'),
    JSON.stringify({ compilerOptions: { strict: true, noEmit: true, types: [] } }),
  );
  expect(await compile(project)).toEqual({ failed: false, output: '' });
});

test('it prints nothing for a table or a warehouse that is not there', async () => {
  const failure = (text) => ({ code: 1, stdout: '', stderr: expect.stringContaining(text) });
  expect(await unshuffle(folder, ['types', 'daily_rides', 'ridez'])).toEqual(failure('ridez'));
  expect(await unshuffle(tempFolder(), ['types'])).toEqual(failure('--warehouse'));
});
