import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Contender, Context, Scenario } from '../scenario.js';

const BUCKETS = 50;
const ROWS_PER_DAY = 1000;
const APPENDS_PER_RUN = 20;
const QUERIES_PER_RUN = 20;
const FEW_COMMITS = 5;

const scaled = (full: number, { scale }: Context): number => Math.max(10, Math.round(full * scale));
const openSession = async (warehouse: string) => (await import('unshuffle')).Session.open({ warehouse });
export const warehouseOf = ({ data }: Context): string => join(data, 'many-files');

export async function makeDays(context: Context): Promise<void> {
  const done = join(warehouseOf(context), '.done');
  if (existsSync(done)) return;
  const spark = await openSession(warehouseOf(context));
  const create = (name: string, days: number) =>
    spark.execute(`
      CREATE OR REPLACE TABLE ${name} USING parquet PARTITIONED BY (day) CLUSTERED BY (id) INTO ${BUCKETS} BUCKETS AS
      SELECT id, id % 97 AS fare, date_add(DATE '2021-01-01', CAST(id DIV ${ROWS_PER_DAY} AS INT)) AS day
      FROM range(${days * ROWS_PER_DAY})`);
  await create('one_day', 1);
  await create('all_days', scaled(1800, context));
  await spark.close();
  writeFileSync(done, '');
}

/** Each query has a session of its own, so that none of the log is cached. */
function oneDayQuery(name: string, table: string): Contender {
  return {
    name,
    async open(context) {
      let rows: unknown[][] = [];
      return {
        async run() {
          for (let query = 0; query < QUERIES_PER_RUN; query++) {
            const spark = await openSession(warehouseOf(context));
            rows = (await spark.execute(`SELECT count(*), sum(fare) FROM ${table} WHERE day = '2021-01-01'`)).map(
              Object.values,
            );
            await spark.close();
          }
        },
        rows: async () => rows,
        close: async () => {},
      };
    },
  };
}

function appends(name: string, commits: (context: Context) => number): Contender {
  return {
    name,
    async open(context) {
      const spark = await openSession(context.scratch);
      const append = async (count: number, id: number): Promise<void> => {
        for (let done = 0; done < count; done++) await spark.execute(`INSERT INTO t VALUES (${id}, 'x')`);
      };
      await spark.execute('CREATE TABLE t (id INT, note STRING) USING parquet');
      await append(commits(context), 0);
      return {
        run: () => append(APPENDS_PER_RUN, 1),
        rows: async () => (await spark.execute('SELECT DISTINCT id FROM t')).map(Object.values),
        facts: async () => `${commits(context)} earlier commits`,
        close: () => spark.close(),
      };
    },
  };
}

export const scenarios: Scenario[] = [
  {
    name: 'many-files',
    prepare: makeDays,
    contenders: [
      oneDayQuery('unshuffle, one day of many', 'all_days'),
      oneDayQuery('unshuffle, that day alone', 'one_day'),
    ],
  },
  {
    name: 'many-commits',
    contenders: [
      appends('unshuffle, append after many', (context) => scaled(1000, context)),
      appends('unshuffle, append after a few', () => FEW_COMMITS),
    ],
  },
];
