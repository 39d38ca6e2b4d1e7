import { DuckDBInstance } from '@duckdb/node-api';
import { pythonPeer } from '../python-peer.js';
import { median, sameRows, time } from '../report.js';
import { inSparkDialect, type Layout, openSession, type Suite } from './suites.js';

type Rows = readonly (readonly unknown[])[];

interface Engine {
  /** Untimed. Gives the work to time, which starts from the query's text. */
  prepare(query: string): Promise<() => Promise<Rows>>;
  close(): Promise<void>;
}

interface Timing {
  readonly query: number;
  readonly seconds: number;
  readonly duckdbSeconds: number;
}

export interface SuiteOptions {
  readonly runs: number;
  /** Their numbers. All, if there are none. */
  readonly queries: readonly number[];
  /** Their names. All, if there are none. */
  readonly variants: readonly string[];
}

/** The small budget is run once, as it is there to show that every query finishes. */
const VARIANTS: readonly { name: string; layout: Layout; memory?: string; runs?: number }[] = [
  { name: 'bucketed', layout: 'bucketed' },
  { name: 'flat', layout: 'flat' },
  { name: '512MB', layout: 'bucketed', memory: '512MB', runs: 1 },
];

const ALLOWED_SECONDS = 0.05;

async function openDuckDB({ folder, tables }: Suite): Promise<Engine> {
  const settings = { default_null_order: 'nulls_first_on_asc_last_on_desc', temp_directory: `${folder}/spill` };
  const instance = await DuckDBInstance.create(':memory:', settings);
  const connection = await instance.connect();
  for (const table of tables) await connection.run(`CREATE VIEW ${table} AS FROM '${folder}/flat/${table}/*.parquet'`);
  return {
    prepare: async (query) => async () => (await connection.runAndReadAll(query)).getRowsJson(),
    close: async () => instance.closeSync(),
  };
}

async function openUnshuffle(suite: Suite, layout: Layout, memory?: string): Promise<Engine> {
  const spark = await openSession(suite, layout, memory);
  return {
    async prepare(query) {
      const sql = inSparkDialect(query);
      // Some queries give two columns one name, which a row object cannot hold.
      const names = (await spark.sql(sql).schema()).map((_, i) => `c${i}`);
      return async () =>
        (
          await spark
            .sql(sql)
            .toDF(...names)
            .collect()
        ).map(Object.values);
    },
    close: () => spark.close(),
  };
}

/** DuckDB divides decimals as doubles, which can break a tie in a rank. So Spark settles a difference, if it is installed. */
async function rowsOnSpark({ folder, tables }: Suite, query: string): Promise<Rows> {
  const settings = {
    engine: 'Spark',
    sql: inSparkDialect(query),
    tables: Object.fromEntries(tables.map((table) => [table, { folder: `${folder}/flat/${table}` }])),
    scratch: folder,
  };
  const spark = await pythonPeer('pyspark', 'bench/peers/engines.py', settings).catch((error) => {
    throw new Error(`ROWS DIFFER from DuckDB's, and Spark cannot be asked: ${error.message}`);
  });
  await spark.run();
  const rows = await spark.rows();
  await spark.close();
  return rows;
}

async function timed(engine: Engine, query: string, runs: number): Promise<{ seconds: number; rows: Rows }> {
  const run = await engine.prepare(query);
  const seconds: number[] = [];
  let rows: Rows = [];
  while (seconds.length < runs) {
    const started = performance.now();
    rows = await run();
    seconds.push((performance.now() - started) / 1000);
  }
  return { seconds: median(seconds), rows };
}

const ratio = ({ seconds, duckdbSeconds }: Omit<Timing, 'query'>): string => `${(seconds / duckdbSeconds).toFixed(2)}×`;
const tableRow = (cells: readonly unknown[]): string => `| ${cells.join(' | ')} |`;
const tableHead = (cells: readonly string[]): string => `\n${tableRow(cells)}\n${tableRow(cells.map(() => '---'))}`;

function summary(timings: readonly Timing[]): unknown[] {
  const total = (figure: keyof Timing): number => timings.reduce((sum, timing) => sum + timing[figure], 0);
  const [seconds, duckdbSeconds] = [total('seconds'), total('duckdbSeconds')];
  const excess = (timing: Timing): number => (timing.seconds - ALLOWED_SECONDS) / timing.duckdbSeconds;
  const over = (bound: number): number => timings.filter((timing) => excess(timing) > bound).length;
  const worst = timings.toSorted((a, b) => excess(b) - excess(a)).slice(0, 5);
  const worstText = worst.map((timing) => `Q${timing.query} ${ratio(timing)}`).join(', ');
  return [time(seconds), time(duckdbSeconds), ratio({ seconds, duckdbSeconds }), over(1.5), over(2.5), worstText];
}

/** Prints each query's median times and then the totals, and tells whether every query gave the right rows. */
export async function runSuite(suite: Suite, { runs, queries, variants: wanted }: SuiteOptions): Promise<boolean> {
  const chosen = VARIANTS.filter(({ name }) => wanted.length === 0 || wanted.includes(name));
  if (chosen.length < wanted.length)
    throw new Error(`The variants are: ${VARIANTS.map(({ name }) => name).join(', ')}`);
  const duckdb = await openDuckDB(suite);
  const variants = [];
  for (const variant of chosen) {
    const engine = await openUnshuffle(suite, variant.layout, variant.memory);
    variants.push({ ...variant, engine, timings: [] as Timing[] });
  }
  let isRight = true;
  console.log(tableHead([`${suite.name}, scale ${suite.scale}`, 'DuckDB', ...variants.map(({ name }) => name)]));
  for (const [index, sql] of suite.queries.entries()) {
    const query = index + 1;
    if (queries.length > 0 && !queries.includes(query)) continue;
    const theirs = await timed(duckdb, sql, runs);
    const cells = [`Q${query}`, time(theirs.seconds)];
    let oracle: Promise<Rows> | undefined;
    for (const variant of variants) {
      try {
        const { seconds, rows } = await timed(variant.engine, sql, variant.runs ?? runs);
        if (!sameRows(rows, theirs.rows)) {
          oracle ??= rowsOnSpark(suite, sql);
          if (!sameRows(rows, await oracle)) throw new Error('ROWS DIFFER');
        }
        const timing = { query, seconds, duckdbSeconds: theirs.seconds };
        variant.timings.push(timing);
        cells.push(`${time(seconds)}, ${ratio(timing)}${oracle ? ', checked by Spark' : ''}`);
      } catch (error) {
        isRight = false;
        cells.push(`failed: ${(error as Error).message.split('\n')[0]}`);
      }
    }
    console.log(tableRow(cells));
  }
  console.log(tableHead(['', 'Right', 'Total', 'DuckDB', 'Ratio', 'Over 1.5× + 50 ms', 'Over 2.5× + 50 ms', 'Worst']));
  for (const { name, timings } of variants) console.log(tableRow([name, timings.length, ...summary(timings)]));
  for (const engine of [duckdb, ...variants.map((variant) => variant.engine)]) await engine.close();
  return isRight;
}
