import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import {
  BUCKETS,
  flatFolder,
  type Layout,
  layoutClause,
  makeTable,
  TABLES,
  type TableName,
  type TableRecipe,
  warehouseOf,
} from './data.js';
import { pythonPeer } from './python-peer.js';
import type { Contender, Context, Scenario } from './scenario.js';

/** One query that every engine can run as it stands. */
export interface Work {
  readonly sql: string;
  /** The table behind each name in the query. */
  readonly tables: Readonly<Record<string, TableName>>;
  /** In megabytes. */
  readonly memory?: number;
  /** Writes the rows instead of fetching them, in this layout where the engine can. `check` then summarises `written`. */
  readonly output?: Layout & { readonly bucketBy: string; readonly check: string };
}

/** Which copy of the tables an engine reads. */
export type Files = 'flat' | 'laid out';

const folderOf = (context: Context, table: string, files: Files): string =>
  files === 'flat' ? flatFolder(context, table) : `${warehouseOf(context)}/${table}`;
const outputFolder = ({ scratch }: Context): string => `${scratch}/written`;

function clearOutput(context: Context): void {
  rmSync(outputFolder(context), { recursive: true, force: true });
  mkdirSync(outputFolder(context));
}

async function checkOutput(check: string, context: Context): Promise<unknown[][]> {
  const connection = await (await DuckDBInstance.create()).connect();
  await connection.run(`CREATE VIEW written AS FROM '${outputFolder(context)}/**/*.parquet'`);
  return (await connection.runAndReadAll(check)).getRowsJson();
}

async function outputSize(context: Context): Promise<string> {
  const names = readdirSync(outputFolder(context), { recursive: true, encoding: 'utf8' });
  const bytes = names.reduce((sum, name) => sum + statSync(`${outputFolder(context)}/${name}`).size, 0);
  return `${Math.round(bytes / 2 ** 20)} MB on disk`;
}

export function unshuffle(
  { sql, tables, memory, output }: Work,
  files: Files = 'laid out',
  name = 'unshuffle',
): Contender {
  return {
    name,
    async open(context) {
      const { Session } = await import('unshuffle');
      const spark = await Session.open({ warehouse: `${context.scratch}/warehouse`, memory: memory && `${memory}MB` });
      for (const [view, table] of Object.entries(tables)) {
        await spark.execute(`CREATE TEMP VIEW ${view} AS SELECT * FROM parquet.\`${folderOf(context, table, files)}\``);
      }
      let rows: Record<string, unknown>[] = [];
      const statement = output
        ? `CREATE TABLE written USING parquet ${layoutClause(output)} LOCATION '${outputFolder(context)}' AS ${sql}`
        : sql;
      return {
        async reset() {
          if (!output) return;
          await spark.execute('DROP TABLE IF EXISTS written');
          clearOutput(context);
        },
        async run() {
          rows = await spark.execute(statement);
        },
        rows: async () => (output ? checkOutput(output.check, context) : rows.map(Object.values)),
        ...(output && { facts: () => outputSize(context) }),
        close: () => spark.close(),
      };
    },
  };
}

export function duckdb({ sql, tables, memory, output }: Work, files: Files): Contender {
  return {
    name: files === 'flat' ? 'DuckDB flat' : 'DuckDB on our files',
    async open(context) {
      const settings = { temp_directory: `${context.scratch}/spill`, ...(memory && { memory_limit: `${memory}MiB` }) };
      const instance = await DuckDBInstance.create(':memory:', settings);
      const connection = await instance.connect();
      for (const [view, table] of Object.entries(tables)) {
        const { partitionBy }: TableRecipe = TABLES[table];
        const glob = files === 'laid out' && partitionBy ? `${partitionBy}=*/*.parquet` : '*.parquet';
        await connection.run(`CREATE VIEW ${view} AS FROM '${folderOf(context, table, files)}/${glob}'`);
      }
      let rows: unknown[][] = [];
      return {
        reset: async () => clearOutput(context),
        async run() {
          rows = (
            await connection.runAndReadAll(output ? `COPY (${sql}) TO '${outputFolder(context)}/rows.parquet'` : sql)
          ).getRowsJson();
        },
        rows: async () => (output ? checkOutput(output.check, context) : rows),
        ...(output && { facts: () => outputSize(context) }),
        close: async () => instance.closeSync(),
      };
    },
  };
}

const MODULES = { Spark: 'pyspark', Polars: 'polars', DataFusion: 'datafusion', Sail: 'pysail' } as const;

function peer(engine: keyof typeof MODULES, { sql, tables, output }: Work, files: Files = 'flat'): Contender {
  return {
    name: engine === 'Spark' ? `Spark ${files}` : engine,
    async open(context) {
      const described = Object.entries(tables).map(([view, table]) => {
        const { bucketBy }: TableRecipe = TABLES[table];
        return [
          view,
          { folder: folderOf(context, table, files), bucketBy: files === 'laid out' ? bucketBy : undefined },
        ];
      });
      const trial = await pythonPeer(MODULES[engine], 'bench/peers/engines.py', {
        engine,
        sql,
        tables: Object.fromEntries(described),
        output: output && { folder: outputFolder(context), bucketBy: output.bucketBy },
        buckets: BUCKETS,
        scratch: context.scratch,
      });
      return output ? { ...trial, rows: () => checkOutput(output.check, context) } : trial;
    },
  };
}

export function flatPeers(work: Work): Contender[] {
  return (['Spark', 'Polars', 'DataFusion', 'Sail'] as const).map((engine) => peer(engine, work));
}

function everyPeer(work: Work): Contender[] {
  return [
    unshuffle(work),
    duckdb(work, 'flat'),
    duckdb(work, 'laid out'),
    peer('Spark', work, 'laid out'),
    ...flatPeers(work),
  ];
}

export function scenario(name: string, work: Work, contenders: (work: Work) => Contender[] = everyPeer): Scenario {
  return {
    name,
    async prepare(context) {
      for (const table of Object.values(work.tables)) await makeTable(table, context);
    },
    contenders: contenders(work),
  };
}
