import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedSession } from '../support/session.js';
import { ENCODERS, encodersOf } from '../write/files.js';
import { columnSql, PRESENCES, SPREADS, TYPES } from '../write/values.js';
import { startOracle } from './support/oracle.js';
import { python } from './support/python.js';

const { spark, folder, warehouse } = await sharedSession({ conf: ENCODERS.kernel, memory: '2GB' });
const oracle = startOracle({ 'spark.sql.autoBroadcastJoinThreshold': '-1', 'spark.sql.codegen.wholeStage': 'false' });
afterAll(() => oracle.close());

const ROWS = 70_000;
/** Every type in every spread, and so in every encoding that it can have. */
const columns = TYPES.flatMap((kind, t) =>
  Object.keys(SPREADS).map((spread, s) => ({
    name: `${spread}${t}`,
    sql: columnSql(kind, spread, PRESENCES[spread === 'rising' ? t % 3 : (t + s) % PRESENCES.length], t + s),
  })),
);
const names = columns.map(({ name }) => name);
/** Their pages have different bounds, or their bounds are the awkward ones. */
const filtered = names.filter((name) => /^(rising|edges)/.test(name));
const [source, written, delta] = [join(folder, 'source'), join(warehouse, 'written'), join(folder, 'delta')];

beforeAll(async () => {
  await spark
    .sql(`SELECT id, ${columns.map(({ name, sql }) => `${sql} AS ${name}`)} FROM range(${ROWS})`)
    .write.parquet(source);
  const rows = spark.read.parquet(source);
  await rows.write.bucketBy(2, 'id').sortBy('id').saveAsTable('written');
  await rows.write.format('delta').option('maxRecordsPerFile', 40_000).save(delta);
  expect([source, written, delta].map(encodersOf)).toEqual(['duckdb', 'kernel', 'kernel']);
});

const digest = (path, filter) =>
  `SELECT count(*), ${names.map((name) => `sum(hash(id, string(${name})))`)} FROM parquet.\`${path}\` WHERE ${filter}`;

test.each(['true', 'false'])('Spark reads every value, also from a few pages (vectorized: %s)', async (vectorized) => {
  await oracle.rows(`SET spark.sql.parquet.enableVectorizedReader=${vectorized}`);
  for (const filter of ['true', 'id = 40001', 'id < 5 OR id > 69000'])
    expect(await oracle.attempt(digest(written, filter))).toEqual(await oracle.attempt(digest(source, filter)));
  await oracle.rows('RESET spark.sql.parquet.enableVectorizedReader');
});

test('Spark finds the same rows by the statistics and page indexes of every type', async () => {
  for (const name of filtered) {
    const ends = `SELECT string(typeof(min(${name}))), ${['min', 'max'].map((end) => `hex(CAST(string(${end}(${name})) AS BINARY))`)}`;
    const [[type, min, max]] = await oracle.rows(`${ends} FROM parquet.\`${source}\``);
    const value = (hex) => (hex === null ? 'NULL' : `CAST(string(X'${hex}') AS ${type})`);
    const tests = [`${name} IS NULL`, `${name} <= ${value(min)}`, `${name} >= ${value(max)}`];
    const [expected] = await oracle.rows(`SELECT ${tests.map((is) => `count_if(${is})`)} FROM parquet.\`${source}\``);
    const found = tests.map((is, i) => `SELECT ${i}, count(id) FROM parquet.\`${written}\` WHERE ${is}`);
    const counts = await oracle.rows(`${found.join(' UNION ALL ')} ORDER BY 1`);
    expect(
      counts.map(([, count]) => count),
      name,
    ).toEqual(expected);
  }
});

test('Spark joins them with no Exchange', async () => {
  await spark.execute(
    'CREATE TABLE few CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS AS SELECT id * 700 AS id FROM range(200)',
  );
  for (const table of ['written', 'few']) {
    const [{ createtab_stmt: statement }] = await spark.execute(`SHOW CREATE TABLE ${table}`);
    await oracle.rows(`${statement} LOCATION '${join(warehouse, table)}'`);
  }
  const query = 'SELECT id FROM written JOIN few USING (id)';
  const [[plan]] = await oracle.rows(`EXPLAIN ${query}`);
  expect(plan).toContain('SortMergeJoin');
  expect(plan).not.toContain('Exchange');
  expect(await oracle.rows(query)).toHaveLength(100);
});

/** Each reads a path, with a filter `(column, operator, value)` or none, as an Arrow table. */
const READERS = {
  pyarrow: 'pq.read_table(written, columns=wanted, filters=test and [test])',
  Polars: `(scan := pl.scan_parquet(written + '/*.parquet'), scan.filter(OPERATORS[test[1]](pl.col(test[0]), pl.lit(test[2], scan.collect_schema()[test[0]]))) if test else scan)[1].select(wanted).collect().to_arrow()`,
  'delta-rs': 'DeltaTable(delta).to_pyarrow_table(columns=wanted, filters=test and [test])',
  "delta-rs's own engine": `pa.table(QueryBuilder().register('t', DeltaTable(delta)).execute('SELECT ' + ', '.join(wanted) + ' FROM t' + (' WHERE %s %s %s' % test if test else '')).read_all())`,
};

test.each(Object.entries(READERS))('%s reads every value, also with filters', (reader, read) => {
  const script = `
import operator, os, sys
import polars as pl, pyarrow as pa, pyarrow.compute as pc, pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder
source, written, delta, *filtered = sys.argv[1:]
OPERATORS = {'=': operator.eq, '<=': operator.le, '>=': operator.ge}
truth = pq.read_table(source)
def text(column):
    return column.cast(pa.string()) if pa.types.is_floating(column.type) else column
def check(wanted, test):
    found = (${read}).cast(truth.select(wanted).schema).sort_by('id')
    expected = truth.filter(OPERATORS[test[1]](pc.field(test[0]), pa.scalar(test[2], truth[test[0]].type))) if test else truth
    expected = expected.sort_by('id')
    for name in wanted:
        if not text(found[name]).equals(text(expected[name])):
            print(name, ascii(test)[:80], found.num_rows, expected.num_rows)
for test in [None, ('id', '=', 40001), ('id', '>=', 69000)]:
    check(truth.column_names, test)
for name in filtered:
    ends = pc.min_max(truth[name]).as_py()
    if ends['min'] is not None and not (pa.types.is_floating(truth[name].type) and pc.any(pc.is_nan(truth[name])).as_py()):
        check(['id', name], (name, '<=', ends['min']))
        check(['id', name], (name, '>=', ends['max']))
print('done', flush=True)
os._exit(0)`;
  // Its SQL is given only numbers to compare with.
  const tested = reader.includes('engine') ? ['rising1', 'rising3', 'rising4', 'edges3'] : filtered;
  expect(python(script, source, written, delta, ...tested)).toBe('done');
});
