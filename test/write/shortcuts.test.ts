import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bucketOf } from '../support/files.js';
import { sharedSession } from '../support/session.js';
import { storedValues } from './files.js';

const { spark, warehouse } = await sharedSession({ conf: { 'spark.sql.autoBroadcastJoinThreshold': '-1' } });
const buckets = (keys, count = 4) => `CLUSTERED BY (${keys}) SORTED BY (${keys}) INTO ${count} BUCKETS`;

describe('a full outer join written bucket by bucket', () => {
  it.each([
    ['coalesce(l.a, r.a)', 'l.a = r.a'],
    ['coalesce(r.a, l.a)', 'l.a = r.a AND l.b = r.b'],
    ['coalesce(l.a, r.a)', 'l.a <=> r.a AND l.b = r.b'],
    ['l.a', 'l.a = r.a'],
    ['coalesce(l.a, r.b)', 'l.a = r.a'],
    ['coalesce(l.b, r.a)', 'l.a = r.a'],
  ])('has %s in its own bucket, joined on %s', async (key, condition) => {
    await spark.execute(
      `CREATE TABLE IF NOT EXISTS l ${buckets('a')} AS SELECT nullif(id, 7) AS a, id % 5 AS b FROM range(60)`,
    );
    await spark.execute(
      `CREATE TABLE IF NOT EXISTS r ${buckets('a', 8)} AS SELECT nullif(id, 50) AS a, id % 3 AS b FROM range(40, 99)`,
    );
    await spark.execute('SET spark.sql.adaptive.coalescePartitions.enabled = false');
    await spark.execute('DROP TABLE IF EXISTS both');
    const joined = `FROM l FULL JOIN r ON ${condition}`;
    await spark.execute(
      `CREATE TABLE both ${buckets('k')} AS SELECT ${key} AS k, pmod(hash(${key}), 4) AS expected ${joined}`,
    );
    const stored = await storedValues(join(warehouse, 'both'), 'expected');
    for (const [path, expected] of stored) expect(new Set(expected)).toEqual(new Set([bucketOf(path)]));
    expect([...stored.values()].flat()).toHaveLength(await spark.sql(`SELECT 1 ${joined}`).count());
  });
});

it('copies a table into like buckets one by one, and into others by their own hash', async () => {
  await spark.execute(`CREATE TABLE source ${buckets('a')} AS SELECT id AS a, id % 1000 AS b FROM range(400000)`);
  for (const [position, [key, count]] of [
    ['a', 4],
    ['a', 2],
    ['a', 8],
    ['b', 4],
    ['a + 1', 4],
  ].entries()) {
    await spark.execute(`CREATE TABLE copy${position} ${buckets('k', count)}
      AS SELECT pmod(hash(${key}), ${count}) AS expected, ${key} AS k FROM source WHERE b <> 3`);
    const stored = await storedValues(join(warehouse, `copy${position}`), 'expected');
    for (const [path, expected] of stored) expect(new Set(expected)).toEqual(new Set([bucketOf(path)]));
    expect([...stored.values()].flat().length).toBe(399_600);
  }
});
