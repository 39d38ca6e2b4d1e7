import { col, count, explode, lit, rand, row_number, sum, Window } from 'unshuffle';
import { describe, expect, test } from 'vitest';
import { sorted } from '../support/rows.js';
import { sharedSession } from '../support/session.js';

const { spark } = await sharedSession();
const staff = spark.sql(`SELECT * FROM VALUES
  (1, 'Asha', NULL, 5.0D), (2, 'Banri', 1, double('NaN')), (3, NULL, 1, 3.0D), (4, 'Daman', 3, NULL) AS t(id, name, boss, stars)`);
const teams = spark.sql("SELECT * FROM VALUES (1, 'north'), (3, 'south'), (9, 'east') AS t(id, name)");

const rowsOf = async (frame) => sorted(await frame.collect());
const failsWith = (frame, code) => expect(frame.collect()).rejects.toMatchObject({ code });

describe('a column of a DataFrame', () => {
  test('tells apart two columns of one name', async () => {
    const joined = staff.join(teams, staff.col('id').eq(teams.col('id')));
    expect(await rowsOf(joined.select(staff.col('id'), teams.col('name')))).toEqual([
      [1, 'north'],
      [3, 'south'],
    ]);
    expect(await joined.drop(teams.col('id'), staff.col('name')).columns()).toEqual(['id', 'boss', 'stars', 'name']);
    expect(await joined.select(teams.col('*')).columns()).toEqual(['id', 'name']);
    await failsWith(joined.select('name'), 'AMBIGUOUS_REFERENCE');
  });

  test('finds its own side of a self-join', async () => {
    const bosses = staff.filter('stars > 4');
    const joined = staff.join(bosses, staff.col('boss').eq(bosses.col('id')));
    expect(await rowsOf(joined.select(staff.col('id'), bosses.col('name')))).toEqual([
      [2, 'Asha'],
      [3, 'Asha'],
    ]);
  });

  test('is refused where it could mean either side', async () => {
    await failsWith(staff.join(staff, staff.col('boss').eq(staff.col('id'))), 'AMBIGUOUS_COLUMN_REFERENCE');
  });

  test('reaches a key that a join by name merged away', async () => {
    const joined = staff.join(teams, 'id', 'left').withColumn('one', lit(1));
    expect(await rowsOf(joined.filter(teams.col('id').isNull()).select('id'))).toEqual([[2], [4]]);
  });

  test('survives grouping, a union and a cache', async () => {
    const frame = staff.union(staff.filter('id = 2').select('*')).cache().groupBy('boss').count();
    expect(await rowsOf(staff.rollup(staff.col('boss')).count().filter(staff.col('boss').eq(1)))).toEqual([[1, '2']]);
    expect(await rowsOf(frame.filter(staff.col('boss').eq(1)))).toEqual([[1, '3']]);
  });

  test('is refused once it has been replaced, or was never there', async () => {
    await failsWith(staff.withColumn('id', lit(0)).select(staff.col('id')), 'CANNOT_RESOLVE_DATAFRAME_COLUMN');
    await failsWith(staff.select(teams.col('id')), 'CANNOT_RESOLVE_DATAFRAME_COLUMN');
  });
});

describe('a column that was left out', () => {
  test('can still be filtered and sorted on', async () => {
    const frame = staff.drop('boss').select('name').filter('boss = 1').orderBy(col('id').desc());
    expect(await frame.collect()).toEqual([{ name: null }, { name: 'Banri' }]);
    expect(await rowsOf(staff.groupBy('boss').agg(count('*')).select('count(1)').filter('boss = 3'))).toEqual([['1']]);
  });

  test('is out of reach past DISTINCT, an alias or another select', async () => {
    await failsWith(staff.select('name').distinct().filter('id = 1'), 'UNRESOLVED_COLUMN');
    await failsWith(staff.select('name').alias('s').filter('id = 1'), 'UNRESOLVED_COLUMN');
    await failsWith(staff.select('name').select('id'), 'UNRESOLVED_COLUMN');
  });
});

test('withColumn replaces in place, and takes windows and generators', async () => {
  const frame = teams
    .withColumn('ID', col('id').plus(1))
    .withColumn('part', explode(lit([1, 2])))
    .withColumn('place', row_number().over(Window.orderBy('id', 'part')));
  expect(await frame.orderBy(col('place').desc()).first()).toEqual({ ID: 10, name: 'east', part: 2, place: 6 });
  await failsWith(teams.withColumn('total', sum('id')), 'MISSING_GROUP_BY');
});

test('a random column has one value wherever it is used', async () => {
  const frame = spark.range(200).withColumn('r', rand()).withColumn('s', col('r')).filter('r < 0.5');
  const rows = await frame.collect();
  expect(rows.length).toBeGreaterThan(0);
  expect(rows.filter(({ r, s }) => r !== s || r >= 0.5)).toEqual([]);
});

test('dropDuplicates keeps one whole row for each key', async () => {
  const rows = await spark.range(1000).selectExpr('id % 7 AS k', 'id', '-id AS minus').dropDuplicates('k').collect();
  expect(rows).toHaveLength(7);
  expect(rows.filter(({ k, id, minus }) => id % 7n !== k || minus !== -id)).toEqual([]);
});

test('na fills, drops and replaces by type, and counts NaN as missing', async () => {
  expect(await staff.na.fill(0).filter('id = 2 OR id = 3').orderBy('id').collect()).toEqual([
    { id: 2, name: 'Banri', boss: 1, stars: 0 },
    { id: 3, name: null, boss: 1, stars: 3 },
  ]);
  expect(await rowsOf(staff.na.fill({ name: 7, boss: 0 }).filter('id = 3').select('name'))).toEqual([['7']]);
  expect(await rowsOf(staff.na.fill(7, ['name']).filter('id = 3').select('name'))).toEqual([[null]]);
  expect(await rowsOf(staff.na.drop({ subset: ['boss', 'stars'] }).select('id'))).toEqual([[3]]);
  expect(await staff.na.drop({ thresh: 3 }).count()).toBe(4);
  expect(await staff.na.drop({ thresh: 4 }).count()).toBe(0);
  expect(await rowsOf(teams.na.replace('east', 'west').filter('id = 9'))).toEqual([[9, 'west']]);
});

test('unionByName matches columns and struct fields by name', async () => {
  const first = spark.sql("SELECT 1 AS id, named_struct('a', 1, 'b', 2) AS s");
  const second = spark.sql("SELECT named_struct('c', 5, 'a', 3) AS s, 'x' AS extra, 2L AS ID");
  expect(await first.unionByName(second, true).orderBy('id').collect()).toEqual([
    { id: 1n, s: { a: 1, b: 2, c: null }, extra: null },
    { id: 2n, s: { a: 3, b: null, c: 5 }, extra: 'x' },
  ]);
  await failsWith(teams.unionByName(teams.toDF('id', 'title')), 'UNRESOLVED_COLUMN_AMONG_FIELD_NAMES');
});

test('pivot finds its values in the data, and unpivot undoes it', async () => {
  const wide = staff.groupBy().pivot('boss').agg(sum('id'));
  expect(await wide.columns()).toEqual(['null', '1', '3']);
  expect(await rowsOf(wide.unpivot([], null, 'boss', 'total'))).toEqual([
    ['1', '5'],
    ['3', '4'],
    ['null', '1'],
  ]);
});

describe('large plans', () => {
  test('a chain hundreds of steps long works', async () => {
    let frame = spark.range(3).withColumn('x', col('id'));
    for (let step = 0; step < 100; step++) frame = frame.withColumn('x', col('x').plus(1)).filter(col('x').gt(step));
    expect(await rowsOf(frame.select('x'))).toEqual([['100'], ['101'], ['102']]);
  });

  test('a column that doubles at each step is not expanded', async () => {
    let frame = spark.range(1, 2).withColumn('x', col('id'));
    for (let step = 0; step < 60; step++) frame = frame.withColumn('x', col('x').plus(col('x')));
    expect(await frame.filter('x > 0').first()).toEqual({ id: 1n, x: 2n ** 60n });
  });

  test('CTEs that expand beyond the limits are refused', async () => {
    const chain = (length, body) =>
      spark.sql(
        `WITH t0 AS (SELECT 1 AS x), ${Array.from({ length }, (_, n) => `t${n + 1} AS (${body(`t${n}`)})`).join(', ')} TABLE t${length}`,
      );
    await failsWith(
      chain(1500, (last) => `SELECT x + 1 AS x FROM ${last}`),
      'QUERY_TOO_DEEP',
    );
    await failsWith(
      chain(40, (last) => `TABLE ${last} UNION ALL TABLE ${last}`),
      'QUERY_TOO_LARGE',
    );
  });
});

test('an error points at its place and suggests the nearest name', async () => {
  await expect(spark.execute('SELECT id,\n  nmae FROM VALUES (1, 2) t(id, name)')).rejects.toThrow(
    /Did you mean `name`.*line 2, column 3/,
  );
  await expect(spark.execute('SELECT 1,\n  uper("a")')).rejects.toThrow(/Did you mean `upper`.*line 2, column 3/);
  await expect(spark.execute('SELECT 1,\n  upper(1, 2)')).rejects.toThrow(/line 2, column 3/);
});

describe('a view', () => {
  test('made from a DataFrame that reads the view it replaces means the old one', async () => {
    await teams.createOrReplaceTempView('crew');
    await spark.table('crew').filter('id > 1').createOrReplaceTempView('crew');
    expect(await spark.table('crew').count()).toBe(2);
  });

  test('is refused if it would be defined in terms of itself', async () => {
    await spark.execute('CREATE TEMP VIEW hen AS SELECT 1 AS x');
    await spark.execute('CREATE TEMP VIEW egg AS TABLE hen');
    await expect(spark.execute('CREATE OR REPLACE TEMP VIEW hen AS TABLE egg')).rejects.toMatchObject({
      code: 'RECURSIVE_VIEW',
    });
  });

  test('does not see the CTEs of the query that uses it', async () => {
    await spark.execute('CREATE TEMP VIEW base AS SELECT 1 AS x');
    await spark.execute('CREATE TEMP VIEW over_base AS TABLE base');
    expect(await spark.execute('WITH base AS (SELECT 2 AS x) TABLE over_base')).toEqual([{ x: 1 }]);
  });
});

test('a parameter is a value, never a position or SQL', async () => {
  const sql = 'SELECT id, :text AS text FROM range(3) WHERE id >= :low ORDER BY :low, id DESC LIMIT :low';
  expect(await spark.execute(sql, { low: 1, text: "' OR 1" })).toEqual([{ id: 2n, text: "' OR 1" }]);
  await failsWith(spark.sql('SELECT :constructor', { low: 1 }), 'UNBOUND_SQL_PARAMETER');
  await failsWith(spark.sql('SELECT ?, ?', [1]), 'UNBOUND_SQL_PARAMETER');
});

test("a window's keys may be random, or able to fail", async () => {
  const rows = await spark.execute(`SELECT
      rank() OVER (PARTITION BY split(s, '-')[0] ORDER BY to_date(s, 'yyyy-MM-dd') DESC) AS latest,
      row_number() OVER (ORDER BY rand()) BETWEEN 1 AND 3 AS numbered
    FROM VALUES ('2025-01-01'), ('2026-01-01'), ('2026-02-01') t(s) ORDER BY s`);
  expect(rows).toEqual([1, 2, 1].map((latest) => ({ latest, numbered: true })));
});
