import { existsSync, writeFileSync } from 'node:fs';
import { classPath, ICEBERG_FOR_SPARK } from '../../test/interop/support/jars.js';
import { BUCKETS, flatFolder, makeTable } from '../data.js';
import { pythonPeer } from '../python-peer.js';
import type { Contender, Context, Scenario } from '../scenario.js';
import { JOIN } from './queries.js';

const TABLES = ['rides', 'payouts'] as const;

const lakeOf = ({ data }: Context): string => `${data}/iceberg`;

const onSpark = (statements: readonly string[], context: Context) =>
  pythonPeer('pyspark', 'bench/peers/iceberg.py', {
    statements,
    classPath: classPath('iceberg', [ICEBERG_FOR_SPARK]),
    warehouse: lakeOf(context),
    scratch: context.scratch,
  });

/** Spark writes the tables, with Iceberg's defaults but for the buckets and their order. */
async function prepare(context: Context): Promise<void> {
  const done = `${lakeOf(context)}/complete`;
  if (existsSync(done)) return;
  for (const table of TABLES) await makeTable(table, context);
  const statements = TABLES.flatMap((table) => {
    const rows = `SELECT * FROM flat_${table}`;
    return [
      `CREATE TEMP VIEW flat_${table} USING parquet OPTIONS (path '${flatFolder(context, table)}')`,
      `DROP TABLE IF EXISTS ${table}`,
      `CREATE TABLE ${table} USING iceberg PARTITIONED BY (bucket(${BUCKETS}, driver_id)) AS ${rows} LIMIT 0`,
      `ALTER TABLE ${table} WRITE DISTRIBUTED BY PARTITION LOCALLY ORDERED BY driver_id`,
      `INSERT INTO ${table} ${rows}`,
    ];
  });
  const writer = await onSpark(statements, context);
  await writer.run();
  await writer.close();
  writeFileSync(done, '');
}

const ours: Contender = {
  name: 'unshuffle',
  async open(context) {
    const { Session } = await import('unshuffle');
    const spark = await Session.open({ warehouse: `${context.scratch}/warehouse`, memory: '256MB' });
    for (const table of TABLES)
      await spark.execute(`CREATE TEMP VIEW ${table} AS SELECT * FROM iceberg.\`${lakeOf(context)}/${table}\``);
    let rows: Record<string, unknown>[] = [];
    return {
      async run() {
        rows = await spark.execute(JOIN);
      },
      rows: async () => rows.map(Object.values),
      facts: async () => `${(await spark.sql(JOIN).explanation()).joinShuffles} shuffles`,
      close: () => spark.close(),
    };
  },
};

export const scenarios: Scenario[] = [
  {
    name: 'join-iceberg-256MB',
    prepare,
    contenders: [ours, { name: 'Spark storage-partitioned', open: (context) => onSpark([JOIN], context) }],
  },
];
