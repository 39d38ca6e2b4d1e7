import { existsSync, linkSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { deltaConf } from '../../test/interop/support/delta-jars.js';
import { flatFolder, makeTable, type TableName, warehouseOf } from '../data.js';
import { pythonPeer } from '../python-peer.js';
import type { Contender, Context, Scenario, Trial } from '../scenario.js';

/** One change to a copy of a table. */
interface Work {
  readonly name: string;
  readonly table: TableName;
  /** Rows to upsert by `driver_id`, or else the driver to delete. */
  readonly change: { readonly upsert: TableName } | { readonly driver: number };
  /** In megabytes. */
  readonly memory?: number;
}

type Format = 'parquet' | 'delta';

const UPSERT: Work = { name: 'upsert', table: 'payouts', change: { upsert: 'payouts_today' } };
const DELETE: Work = { name: 'delete-driver', table: 'rides', change: { driver: 4242 } };

const original = ({ table }: Work, format: Format, context: Context): string =>
  format === 'delta' ? `${context.data}/delta/${table}` : `${warehouseOf(context)}/${table}`;
const copy = ({ scratch }: Context): string => `${scratch}/table`;

async function openSession({ scratch }: Context, memory?: number) {
  const { Session } = await import('unshuffle');
  return Session.open({ warehouse: `${scratch}/warehouse`, memory: memory && `${memory}MB` });
}

/** Delta has no buckets, so its copy gets the next best layout: files that each hold a range of drivers. */
async function prepare(work: Work, context: Context): Promise<void> {
  await makeTable(work.table, context);
  if ('upsert' in work.change) await makeTable(work.change.upsert, context);
  if (existsSync(original(work, 'delta', context))) return;
  const spark = await openSession(context);
  const rows = spark.read.parquet(flatFolder(context, work.table));
  const perFile = Math.ceil(Number(await rows.count()) / 16);
  await rows.orderBy('driver_id').write.format('delta').option('maxRecordsPerFile', perFile).save(copy(context));
  await spark.close();
  mkdirSync(`${context.data}/delta`, { recursive: true });
  renameSync(copy(context), original(work, 'delta', context));
}

function statement({ change }: Work, format: Format, context: Context): string {
  const table = `${format}.\`${copy(context)}\``;
  if ('driver' in change) return `DELETE FROM ${table} WHERE driver_id = ${change.driver}`;
  return `MERGE INTO ${table} t USING parquet.\`${flatFolder(context, change.upsert)}\` s ON t.driver_id = s.driver_id
    WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`;
}

function linkTree(from: string, to: string): void {
  mkdirSync(to);
  for (const entry of readdirSync(from, { withFileTypes: true }))
    (entry.isDirectory() ? linkTree : linkSync)(`${from}/${entry.name}`, `${to}/${entry.name}`);
}

/** Every engine starts from links to the table's files, and one reader judges what each made of them. */
function around(work: Work, format: Format, context: Context): Pick<Trial, 'reset' | 'rows'> {
  return {
    async reset() {
      rmSync(copy(context), { recursive: true, force: true });
      linkTree(original(work, format, context), copy(context));
    },
    async rows() {
      const spark = await openSession(context);
      const summary = spark.execute(`SELECT count(*), sum(hash(*)) FROM ${format}.\`${copy(context)}\``);
      return (await summary.finally(() => spark.close())).map(Object.values);
    },
  };
}

function ours(work: Work, format: Format): Contender {
  return {
    name: format === 'delta' ? 'unshuffle on Delta' : 'unshuffle',
    async open(context) {
      const spark = await openSession(context, work.memory);
      return {
        ...around(work, format, context),
        async run() {
          const [counts] = await spark.execute(statement(work, format, context));
          if (!counts?.num_affected_rows) throw new Error('no row changes at this scale');
        },
        close: () => spark.close(),
      };
    },
  };
}

function peer(work: Work, engine: 'Spark with Delta' | 'delta-rs'): Contender {
  return {
    name: engine,
    async open(context) {
      const isSpark = engine !== 'delta-rs';
      const trial = await pythonPeer(isSpark ? 'pyspark' : 'deltalake', 'bench/peers/changes.py', {
        table: copy(context),
        sql: statement(work, 'delta', context),
        source: 'upsert' in work.change ? flatFolder(context, work.change.upsert) : undefined,
        driver: 'driver' in work.change ? work.change.driver : undefined,
        classPath: isSpark ? deltaConf()['spark.driver.extraClassPath'] : undefined,
        scratch: context.scratch,
      });
      const { reset, rows } = around(work, 'delta', context);
      return { ...trial, rows, reset: async () => void [await reset?.(), await trial.reset?.()] };
    },
  };
}

export const scenarios: Scenario[] = [UPSERT, { ...UPSERT, name: 'upsert-256MB', memory: 256 }, DELETE].map((work) => ({
  name: work.name,
  prepare: (context) => prepare(work, context),
  contenders: [
    ours(work, 'parquet'),
    ours(work, 'delta'),
    ...(work.memory ? [] : [peer(work, 'delta-rs'), peer(work, 'Spark with Delta')]),
  ],
}));
