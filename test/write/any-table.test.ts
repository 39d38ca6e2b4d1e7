import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chooser, ROUNDS, SEED } from '../kernel/support.js';
import { bucketOf, dataFiles } from '../support/files.js';
import { sharedSession } from '../support/session.js';
import { ENCODERS, encodersOf, withPlainDuckDB } from './files.js';
import { checkStatistics } from './statistics.js';
import { columnSql, PRESENCES, SPREADS, TYPES } from './values.js';

const { spark, folder, warehouse } = await sharedSession({ conf: ENCODERS.kernel });

/** Each seed's first key is of the next type, so that all are hashed and sorted. */
function randomTable(seed) {
  const { below, one } = chooser(seed * 7919);
  const kinds = [TYPES[seed % TYPES.length], ...Array.from({ length: 4 }, () => one(TYPES))];
  const spreads = [...Object.keys(SPREADS), 'edges', 'edges'];
  const values = kinds.map((kind, i) =>
    columnSql(kind, one(spreads), one(i === 0 ? PRESENCES.slice(0, 3) : PRESENCES), below(1000)),
  );
  const names = kinds.map((_, i) => `c${i}`);
  const keys = names.slice(0, 1 + below(3) * below(2));
  return {
    rows: one([1, 130, 5000, 5000, 40_000]),
    values,
    names,
    keys,
    buckets: one([1, 2, 3, 8]),
    sortBy: one([keys, keys, keys, [one(names)], ['c3', 'c0'], []]),
    isPartitioned: below(3) === 0,
    isFed: below(3) > 0,
  };
}

const read = (files) => `read_parquet(${files}, hive_partitioning=false, can_have_nan=true, file_row_number=true)`;

async function checkFile(query, path, { sortBy }) {
  const file = `'${path}'`;
  const order = [...sortBy.map((name) => `${name} NULLS FIRST`), 'file_row_number'];
  const [[misplaced, strangers]] =
    await query(`SELECT count(*) FILTER (place <> file_row_number), count(*) FILTER (bucket <> ${bucketOf(path)})
    FROM (SELECT *, row_number() OVER (ORDER BY ${order}) - 1 AS place FROM ${read(file)})`);
  expect({ misplaced, strangers }, path).toEqual({ misplaced: 0n, strangers: 0n });
}

/** The log's bounds must let a filter find the least and the greatest value, and the NULLs. */
async function checkBounds(table, source, name) {
  const tests = ['IS NULL', `<= (SELECT min(${name}) FROM ${source})`, `>= (SELECT max(${name}) FROM ${source})`];
  const counts = (from) =>
    spark.execute(`SELECT ${tests.map((rest, i) => `(SELECT count(*) FROM ${from} WHERE ${name} ${rest}) AS n${i}`)}`);
  expect(await counts(table), name).toEqual(await counts(source));
}

test.each(Array.from({ length: TYPES.length * ROUNDS }, (_, i) => SEED + i))('random table %i', async (seed) => {
  const table = randomTable(seed);
  const { rows, values, names, keys, buckets, sortBy, isPartitioned, isFed } = table;
  const source = join(folder, `source${seed}`);
  const columns = `SELECT id, ${values.map((value, i) => `${value} AS ${names[i]}`)} FROM range(${rows})`;
  await spark.sql(`SELECT *, pmod(hash(${keys}), ${buckets}) AS bucket FROM (${columns})`).write.parquet(source);
  const name = `t${seed}`;
  const from = `parquet.\`${source}\``;
  await spark.execute(`CREATE TABLE ${name} ${isPartitioned ? 'PARTITIONED BY (p)' : ''}
    CLUSTERED BY (${keys}) ${sortBy.length > 0 ? `SORTED BY (${sortBy})` : ''} INTO ${buckets} BUCKETS
    AS SELECT *, nullif(id % 3, 1) AS p FROM ${isFed ? from : `(SELECT * FROM ${from} LIMIT ${rows})`}`);

  const location = join(warehouse, name);
  expect(encodersOf(location)).toBe('kernel');
  await withPlainDuckDB(async (query) => {
    // As text, which tells -0.0 from 0.0.
    const all = (files) => `SELECT id, ${names.map((column) => `${column}::VARCHAR`)} FROM ${read(files)}`;
    const paths = dataFiles(location).map((path) => join(location, path));
    const [before, after] = [all(`'${source}/*.parquet'`), all(`[${paths.map((path) => `'${path}'`)}]`)];
    expect(await query(`(${before} EXCEPT ALL ${after}) UNION ALL (${after} EXCEPT ALL ${before}) LIMIT 3`)).toEqual(
      [],
    );
    for (const path of paths) {
      await checkFile(query, path, table);
      await checkStatistics(path, sortBy);
    }
  });
  await checkBounds(name, from, names[seed % names.length]);
});
