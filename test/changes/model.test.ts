// Random statements, checked against a plain array of rows. CHANGES_SEED and CHANGES_STEPS make it run differently or longer.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seededChoices } from '../interop/queries/random.js';
import { KERNEL } from '../kernel/support.js';
import { sorted, valuesOf } from '../support/rows.js';
import { openSession, tempFolder } from '../support/session.js';
import { duck } from '../tables/support.js';
import { COLUMNS, EMPTY, STEPS } from './steps.js';

const SEED = Number(process.env.CHANGES_SEED ?? 1);
const STEP_COUNT = Number(process.env.CHANGES_STEPS ?? 20);
const BUCKETS = 'CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS';

const LAYOUTS = [
  ['USING parquet', {}],
  [`USING parquet ${BUCKETS}`, KERNEL],
  [`USING parquet PARTITIONED BY (day) ${BUCKETS}`, KERNEL],
  ['USING parquet CLUSTERED BY (id, day) INTO 3 BUCKETS', {}],
  ["USING delta PARTITIONED BY (day) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')", {}],
  [
    "USING delta CLUSTER BY (id) TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true')",
    {},
  ],
];

const asText = (rows) => sorted(rows.map((row) => row.map((value) => (value === null ? null : String(value)))));

test.each(LAYOUTS.map((layout, i) => [...layout, SEED * 100 + i]))(
  'a table %s follows the model',
  async (layout, conf, seed) => {
    const warehouse = tempFolder();
    const spark = await openSession({ warehouse, conf });
    const choices = seededChoices(seed);
    const newest = async () => Number((await spark.execute('DESCRIBE HISTORY t LIMIT 1'))[0].version);
    await spark.execute(`CREATE TABLE t (${COLUMNS}) ${layout}`);
    let table = { ...EMPTY, isByDay: layout.includes('PARTITIONED') };
    const versions = new Map([[await newest(), table]]);
    const ran = [];
    for (let step = 0; step < STEP_COUNT; step++) {
      const expected = (table.rows.length < 10 ? STEPS[0] : choices.pick(STEPS))(table, choices, versions);
      ran.push(expected.sql);
      const story = `seed ${seed}:\n${ran.slice(-3).join(';\n')}`;
      const before = await newest();
      const outcome = await expected.sql
        .split('; ')
        .reduce((earlier, sql) => earlier.then(() => spark.execute(sql)), Promise.resolve())
        .catch((error) => error);
      if (expected.error) expect(outcome.code, story).toBe(expected.error);
      else expect(outcome, story).toBeInstanceOf(Array);
      if (expected.counts) expect(Object.values(outcome[0]).map(Number), story).toEqual(expected.counts);
      if (expected.counts || expected.error)
        expect(await newest(), story).toBe(before + Math.sign(expected.counts?.[0] ?? 0));
      table = expected.table ?? table;
      versions.set(await newest(), table);

      const columns = Object.values(table.names).join(', ');
      const rows = asText(table.rows.map((row) => Object.keys(table.names).map((role) => row[role])));
      expect(asText(await valuesOf(spark.sql(`SELECT ${columns} FROM t`))), story).toEqual(rows);
      if (!layout.includes('parquet') || rows.length === 0) continue;
      // As in Spark, older files lack a column that was added.
      const nulls = Object.values(table.names).map((name) => `NULL AS ${name}`);
      const files = `(FROM read_parquet('${join(warehouse, 't')}/**/*.parquet', hive_partitioning = true, union_by_name = true)
        UNION ALL BY NAME SELECT ${nulls} WHERE false)`;
      const seenByOthers = (await duck(`SELECT ${columns} FROM ${files}`)).map((row) =>
        row.map((value) => (value === '__HIVE_DEFAULT_PARTITION__' ? null : value)),
      );
      expect(asText(seenByOthers), story).toEqual(rows);
    }
    // A lookup reads one bucket, so it finds every row only if each is in its own.
    for (const { id, day } of table.rows.filter((row) => row.id !== null && row.day !== null).slice(0, 8)) {
      const found = await spark.table('t').filter(`${table.names.id} = ${id} AND ${table.names.day} = ${day}`).count();
      expect(Number(found)).toBe(table.rows.filter((row) => row.id === id && row.day === day).length);
    }
  },
  STEP_COUNT * 5000,
);
