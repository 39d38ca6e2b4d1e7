import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/session.js';
import { unshuffle } from './command.js';

const JOIN = 'SELECT * FROM range(10) JOIN few USING (id)';
const VIEW = 'CREATE TEMPORARY VIEW few AS SELECT * FROM range(5)';

test('settings and temporary views before the query shape its plan', async () => {
  const input = `-- daily\nSET spark.sql.autoBroadcastJoinThreshold=-1;\n${VIEW};\n${JOIN};\n`;
  expect(await unshuffle(tempFolder(), ['explain', '--file', '-'], { input })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('SortMergeJoin'),
  });
});

test('a pasted EXPLAIN ANALYZE explains its query', async () => {
  const { stdout } = await unshuffle(tempFolder(), ['explain', `${VIEW}; EXPLAIN ANALYZE ${JOIN}`, '--format', 'json']);
  expect(JSON.parse(stdout).analyzed).toBe(true);
  expect(stdout).toContain('Join');
});

test.each(['CREATE TABLE t AS SELECT 1 AS id', 'CREATE TABLE t (id INT); SELECT * FROM t', 'SELECT 1; SELECT 2'])(
  'it runs nothing of %s',
  async (script) => {
    const folder = tempFolder();
    expect(await unshuffle(folder, ['explain', script])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('explain takes one query'),
    });
    expect(readdirSync(folder)).toEqual([]);
  },
);
