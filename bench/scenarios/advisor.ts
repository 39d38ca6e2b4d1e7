import { cpSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { flatFolder, makeTable } from '../data.js';
import type { Contender, Scenario } from '../scenario.js';
import { makeDays, warehouseOf } from './many-files.js';

const TABLES = ['rides', 'payouts'] as const;
const QUERIES = [
  'SELECT tier, city, count(*) AS n, sum(fare + payout) AS total FROM rides JOIN payouts USING (driver_id) GROUP BY tier, city',
  'SELECT driver_id, round(sum(fare), 2) AS total FROM rides GROUP BY driver_id ORDER BY total DESC, driver_id LIMIT 10',
];
const WORKLOAD = [...QUERIES, ...QUERIES];

/** Each run has a session of its own, so that none of the log is cached. */
const doctor: Contender = {
  name: 'unshuffle doctor',
  async open(context) {
    const { Session, doctor } = await import('unshuffle');
    let rows: unknown[][] = [];
    return {
      async run() {
        const spark = await Session.open({ warehouse: warehouseOf(context) });
        rows = (await doctor(spark, { table: 'all_days' })).tables.map((table) => [table.files, table.rows]);
        await spark.close();
      },
      rows: async () => rows,
      close: async () => {},
    };
  },
};

const footers: Contender = {
  name: 'DuckDB, listing and reading footers',
  async open(context) {
    const instance = await DuckDBInstance.create();
    const connection = await instance.connect();
    const sql = `SELECT count(*), sum(num_rows) FROM parquet_file_metadata('${warehouseOf(context)}/all_days/day=*/*.parquet')`;
    let rows: unknown[][] = [];
    return {
      async run() {
        rows = (await connection.runAndReadAll(sql)).getRowsJson();
      },
      rows: async () => rows,
      close: async () => instance.closeSync(),
    };
  },
};

async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** The workload on copies of the flat tables, as they are or as the advisor leaves them. */
function workload(name: string, isAdvised: boolean): Contender {
  return {
    name,
    async open(context) {
      const { Session, advise } = await import('unshuffle');
      // The smallest table worth advising on shrinks with the data.
      const conf = { 'unshuffle.advisor.minTableSize': `${100 * context.scale}MB` };
      const spark = await Session.open({ warehouse: `${context.scratch}/warehouse`, conf });
      for (const table of TABLES) {
        cpSync(flatFolder(context, table), `${context.scratch}/${table}`, { recursive: true });
        await spark.execute(`CREATE TABLE ${table} USING parquet LOCATION '${context.scratch}/${table}'`);
      }
      let rows: unknown[][] = [];
      const run = async (): Promise<void> => {
        rows = [];
        for (const query of WORKLOAD) rows.push(...(await spark.execute(query)).map(Object.values));
      };
      const trial = { run, rows: async () => rows, close: () => spark.close() };
      if (!isAdvised) return trial;

      const before = Math.min(await secondsFor(run), await secondsFor(run));
      const advice = await advise(spark, { queries: WORKLOAD });
      const advising = await secondsFor(() => advise(spark, { queries: WORKLOAD }));
      const rewrite = (await secondsFor(() => advise(spark, { queries: WORKLOAD, apply: true }))) - advising;
      const figures = (was: number, is: number, rewriting: number): string =>
        `${was.toFixed(1)} s to ${is.toFixed(1)} s for ${rewriting.toFixed(1)} s of rewriting, payback ${(rewriting / (was - is)).toFixed(2)} runs`;
      const predicted = figures(advice.before.seconds, advice.after.seconds, advice.rewriteSeconds);
      return {
        ...trial,
        facts: async () => `predicted ${predicted}; measured ${figures(before, await secondsFor(run), rewrite)}`,
      };
    },
  };
}

export const scenarios: Scenario[] = [
  { name: 'doctor', prepare: makeDays, contenders: [doctor, footers] },
  {
    name: 'advise',
    async prepare(context) {
      for (const table of TABLES) await makeTable(table, context);
    },
    contenders: [workload('unshuffle, after advise --apply', true), workload('unshuffle, flat', false)],
  },
];
