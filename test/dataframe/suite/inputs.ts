import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { valuesOf } from '../../support/rows.js';

async function* numbers(count, onEnd = () => {}) {
  try {
    for (let id = 0; id < count; id += 1) yield { id, name: `n${id}` };
  } finally {
    onEnd();
  }
}

export function inputTests(getSession) {
  const SCHEMA = 'id BIGINT, name STRING';

  describe('an async iterable', () => {
    test('is read once, and every action sees all its rows in order', async () => {
      const frame = getSession().createDataFrame(numbers(45_000), SCHEMA);
      expect(await Promise.all([frame.count(), frame.join(frame.select('id'), 'id').count()])).toEqual([
        45_000, 45_000,
      ]);
      expect((await frame.collect()).every(({ id, name }, i) => id === BigInt(i) && name === `n${i}`)).toBe(true);
    });

    test('may be empty, have its types inferred, and fill one object again and again', async () => {
      expect(await getSession().createDataFrame(numbers(0), SCHEMA).collect()).toEqual([]);
      async function* reused() {
        const row = { n: 0, tags: [0] };
        for (; row.n < 2; row.n += 1, row.tags[0] += 1) yield row;
      }
      for (const schema of [undefined, 'n INT, tags ARRAY<INT>'])
        expect(await valuesOf(getSession().createDataFrame(reused(), schema))).toEqual([
          [0, [0]],
          [1, [1]],
        ]);
    });

    test('that throws fails this action with its error, and the next one too', async () => {
      const lost = new Error('connection lost');
      async function* failing() {
        yield* numbers(3);
        throw lost;
      }
      const frame = getSession().createDataFrame(failing(), SCHEMA);
      await expect(frame.count()).rejects.toBe(lost);
      await expect(frame.count()).rejects.toMatchObject({ code: 'ROWS_ALREADY_READ', cause: lost });
    });

    test('is closed when a row does not fit', async () => {
      let isClosed = false;
      const rows = numbers(200, () => (isClosed = true));
      await expect(getSession().createDataFrame(rows, 'id TINYINT, name STRING').count()).rejects.toThrow('Row 129');
      expect(isClosed).toBe(true);
    });

    test('that is used up makes no second DataFrame', async () => {
      for (const rows of [numbers(2), Readable.from(numbers(2))]) {
        expect(await getSession().createDataFrame(rows, SCHEMA).count()).toBe(2);
        await expect(getSession().createDataFrame(rows, SCHEMA).count()).rejects.toMatchObject({
          code: 'ROWS_ALREADY_READ',
        });
      }
    });
  });

  test('Arrow carries every type out and in again', async () => {
    const spark = getSession();
    const frame = spark.sql(`SELECT true a, 1Y a, -9223372036854775808L c, 1.1F d, double('nan') e, -0.0100BD f,
      '\uFEFFé' g, X'00ff' h, DATE '0001-01-01' i, TIMESTAMP '9999-12-31 23:59:59.999999' j,
      TIMESTAMP_NTZ '1969-12-31 23:59:59.5' k, NULL l, INTERVAL '1-2' YEAR TO MONTH m,
      INTERVAL '-1 02:03:04.5' DAY TO SECOND n, array(array(), NULL, array(1.5)) o,
      map(DATE '2026-03-14', named_struct('x', 1L, 'y', CAST(NULL AS STRING))) p`);
    const names = 'abcdefghijklmnop'.split('');
    const bytes = await frame.toArrow();
    expect(await spark.createDataFrame(bytes).schema()).toEqual(await frame.schema());
    expect(await spark.createDataFrame(bytes, names).collect()).toEqual(await frame.toDF(names).collect());
    const none = spark.createDataFrame(await frame.limit(0).toArrow());
    expect([await none.count(), await none.schema()]).toEqual([0, await frame.schema()]);
  });

  describe('statistics', () => {
    const rows = [
      [1, '10', '1.50', '2026-03-14'],
      [2, 'x', '2.50', null],
      [3, '30', null, null],
      [null, null, '3.50', null],
    ];
    const frame = () => getSession().createDataFrame(rows, 'n INT, s STRING, `a.b` DECIMAL(4,2), day DATE');

    test('describe', async () => {
      const described = frame().withColumnRenamed('a.b', 'd').describe();
      expect(await described.columns()).toEqual(['summary', 'n', 's', 'd']);
      expect(await valuesOf(described)).toEqual([
        ['count', '3', '3', '3'],
        ['mean', '2.0', '20.0', '2.500000'],
        ['stddev', '1.0', '14.142135623730951', '1.0'],
        ['min', '1', '10', '1.50'],
        ['max', '3', 'x', '3.50'],
      ]);
      expect(await valuesOf(frame().limit(0).describe('n', 'day'))).toEqual([
        ['count', '0'],
        ['mean', null],
        ['stddev', null],
        ['min', null],
        ['max', null],
      ]);
      expect(await frame().describe('day').first()).toEqual({ summary: 'count' });
    });

    test('summary', async () => {
      const chosen = frame().select('n', 's');
      expect((await valuesOf(chosen.summary())).slice(4, 7)).toEqual([
        ['25%', '1', '10.0'],
        ['50%', '2', '10.0'],
        ['75%', '3', '30.0'],
      ]);
      expect(await valuesOf(chosen.summary('99.9%', 'Count_Distinct'))).toEqual([
        ['99.9%', '3', '30.0'],
        ['Count_Distinct', '3', '3'],
      ]);
      for (const name of ['median', '101%']) expect(() => chosen.summary(name)).toThrow(name);
    });
  });

  test('the catalog', async () => {
    const spark = getSession();
    const { catalog } = spark;
    await spark.execute("CREATE DATABASE listed COMMENT 'For the catalog'");
    await spark.execute(`CREATE TABLE listed.t (id BIGINT COMMENT 'The key', fare DECIMAL(8,2), day DATE) USING parquet
      PARTITIONED BY (day) CLUSTERED BY (id) INTO 4 BUCKETS COMMENT 'Rides'`);
    await spark.execute('CREATE VIEW listed.t_view AS SELECT 1 AS n');
    await spark.range(1).createTempView('t_temp');

    expect(await catalog.currentDatabase()).toBe('default');
    expect(await catalog.listDatabases('list*')).toEqual([
      {
        name: 'listed',
        catalog: 'spark_catalog',
        description: 'For the catalog',
        locationUri: expect.stringMatching(/listed\.db$/),
      },
    ]);
    const lasting = { catalog: 'spark_catalog', database: 'listed', namespace: ['listed'], isTemporary: false };
    expect(await catalog.listTables('listed', 't|t_*')).toEqual([
      { ...lasting, name: 't', description: 'Rides', tableType: 'MANAGED' },
      { ...lasting, name: 't_view', description: null, tableType: 'VIEW' },
      {
        name: 't_temp',
        catalog: null,
        database: null,
        namespace: [],
        description: null,
        tableType: 'TEMPORARY',
        isTemporary: true,
      },
    ]);
    const plain = {
      description: null,
      nullable: spark.isRemote ? null : true,
      isPartition: false,
      isBucket: false,
      isCluster: false,
    };
    expect(await catalog.listColumns('listed.t')).toEqual([
      { ...plain, name: 'id', dataType: 'bigint', description: 'The key', isBucket: true },
      { ...plain, name: 'fare', dataType: 'decimal(8,2)' },
      { ...plain, name: 'day', dataType: 'date', isPartition: true },
    ]);
    expect(await catalog.listColumns('t_temp')).toEqual([{ ...plain, name: 'id', dataType: 'bigint' }]);
    const names = ['LISTED.T', 'spark_catalog.listed.t_view', 't_temp', 'listed.t_temp', 'listed.`t*`', 'nowhere.t'];
    expect(await Promise.all(names.map((name) => catalog.tableExists(name)))).toEqual([
      true,
      true,
      true,
      false,
      false,
      false,
    ]);
    expect(await catalog.tableExists('t', 'listed')).toBe(true);
    await expect(catalog.listTables('nowhere')).rejects.toMatchObject({ code: 'SCHEMA_NOT_FOUND' });
    await expect(catalog.listColumns('listed.u')).rejects.toMatchObject({ code: 'TABLE_OR_VIEW_NOT_FOUND' });

    await spark.execute('CREATE VIEW t_temp AS SELECT 1 AS n');
    expect(await Promise.all([catalog.dropTempView('t_temp'), catalog.dropTempView('t_temp')])).toEqual([true, false]);
    for (const statement of ['DROP VIEW t_temp', 'DROP DATABASE listed CASCADE']) await spark.execute(statement);
  });
}
