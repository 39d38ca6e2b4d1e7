import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { resolve } from 'node:path';
import { layoutClause } from '../data.js';

const BUCKETS = 16;

/** Each suite's full scale factor, and the keys of its bucketed tables. */
export const SUITES = {
  tpch: {
    scale: 5,
    keys: { lineitem: 'l_orderkey', orders: 'o_orderkey', part: 'p_partkey', partsupp: 'ps_partkey' },
  },
  tpcds: {
    scale: 2,
    keys: {
      store_sales: 'ss_item_sk',
      store_returns: 'sr_item_sk',
      catalog_sales: 'cs_item_sk',
      catalog_returns: 'cr_item_sk',
      web_sales: 'ws_item_sk',
      web_returns: 'wr_item_sk',
      inventory: 'inv_item_sk',
    },
  },
};

export type SuiteName = keyof typeof SUITES;

export interface Suite {
  readonly name: SuiteName;
  readonly scale: number;
  readonly folder: string;
  readonly tables: readonly string[];
  /** In DuckDB's dialect. */
  readonly queries: readonly string[];
}

export type Layout = 'bucketed' | 'flat';

/** The generators are extensions of an older DuckDB, so they get a Python folder of their own. */
function generate(name: SuiteName, scale: number, target: string, data: string): void {
  const packages = resolve(data, 'tpc/python');
  const python = (...args: string[]) =>
    execFileSync('python3', args, { stdio: 'inherit', env: { ...process.env, PYTHONPATH: packages } });
  if (!existsSync(packages)) python('-m', 'pip', 'install', '-q', '-t', packages, '-r', 'bench/tpc/requirements.txt');
  python('bench/tpc/generate.py', name, String(scale), `${target}.partial`);
  renameSync(`${target}.partial`, target);
}

/** A suite at a fraction of its full size, generated unless it is there. */
export function openSuite(name: SuiteName, fraction: number, data: string): Suite {
  const scale = SUITES[name].scale * fraction;
  const folder = resolve(data, `tpc/${name}-${scale}`);
  const flat = `${folder}/flat`;
  if (!existsSync(flat)) generate(name, scale, flat, data);
  const tables = readdirSync(flat).filter((entry) => existsSync(`${flat}/${entry}/rows.parquet`));
  return { name, scale, folder, tables, queries: JSON.parse(readFileSync(`${flat}/queries.json`, 'utf8')) };
}

/** A session whose tables are the generator's files, but for those that the layout has in buckets. */
export async function openSession({ name, folder, tables }: Suite, layout: Layout, memory?: string) {
  const { Session } = await import('unshuffle');
  const spark = await Session.open({ warehouse: `${folder}/${layout}-warehouse`, memory });
  const keys: Readonly<Record<string, string>> = layout === 'bucketed' ? SUITES[name].keys : {};
  for (const table of tables) {
    const [bucketBy, files] = [keys[table], `${folder}/flat/${table}`];
    const rows = bucketBy
      ? `${layoutClause({ bucketBy, buckets: BUCKETS })} AS SELECT * FROM parquet.\`${files}\``
      : `LOCATION '${files}'`;
    await spark.execute(`CREATE TABLE IF NOT EXISTS ${table} USING parquet ${rows}`);
  }
  return spark;
}

export const inSparkDialect = (query: string): string => query.replaceAll('"', '`');
