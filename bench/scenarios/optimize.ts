import { existsSync, linkSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { flatFolder, makeTable } from '../data.js';
import { pythonPeer } from '../python-peer.js';
import type { Contender, Context, Scenario, Trial } from '../scenario.js';

/** One OPTIMIZE of a Delta table made from `rides`. */
interface Work {
  readonly name: string;
  /** How the table starts: the first rows of `rides`, in appends of so many files of so many rows. */
  start(scale: number): { readonly appends: number; readonly files: number; readonly rows: number };
  readonly zOrderBy: readonly string[];
  targetBytes(context: Context): number;
}

const POINT_FILTERS = ['driver_id = 4242', 'fare = 42.42'];

const COMPACT: Work = {
  name: 'compact',
  start: (scale) => ({ appends: Math.ceil(100 * scale), files: 200, rows: 500 }),
  zOrderBy: [],
  targetBytes: () => 128 * 2 ** 20,
};

const Z_ORDER: Work = {
  name: 'z-order',
  start: (scale) => ({ appends: 8, files: 1, rows: Math.ceil(7.5e6 * scale) }),
  zOrderBy: ['driver_id', 'fare'],
  /** For about 64 files at any scale. */
  targetBytes: (context) => Math.ceil(statSync(`${flatFolder(context, 'rides')}/rows.parquet`).size / 64),
};

const original = ({ name }: Work, { data }: Context): string => `${data}/delta/${name}`;
const copy = ({ scratch }: Context): string => `${scratch}/table`;

async function openSession({ scratch }: Context) {
  const { Session } = await import('unshuffle');
  return Session.open({ warehouse: `${scratch}/warehouse` });
}

async function prepare(work: Work, context: Context): Promise<void> {
  await makeTable('rides', context);
  const folder = original(work, context);
  if (existsSync(folder)) return;
  const { appends, files, rows } = work.start(context.scale);
  const spark = await openSession(context);
  const rides = spark.read.parquet(flatFolder(context, 'rides'));
  for (let append = 0; append < appends; append += 1) {
    const batch = rides.filter(`ride_id >= ${append * files * rows} AND ride_id < ${(append + 1) * files * rows}`);
    await batch.write
      .format('delta')
      .mode('append')
      .option('maxRecordsPerFile', files > 1 ? rows : 0)
      .save(copy(context));
  }
  await spark.close();
  mkdirSync(`${context.data}/delta`, { recursive: true });
  renameSync(copy(context), folder);
}

/** Both engines start from links to the same files, and one reader judges what each made of them. */
function around(work: Work, context: Context): Pick<Trial, 'reset' | 'rows' | 'facts'> {
  const table = `delta.\`${copy(context)}\``;
  const ask = async (sql: string): Promise<unknown[][]> => {
    const spark = await openSession(context);
    return (await spark.execute(sql).finally(() => spark.close())).map(Object.values);
  };
  const skipping = async (filter: string): Promise<string> => {
    const plan = String(await ask(`EXPLAIN ANALYZE SELECT * FROM ${table} WHERE ${filter}`));
    const [read = 0, skipped = 0] = ['read', 'skipped'].map((what) =>
      Number(new RegExp(`files ${what}: (\\d+)`).exec(plan)?.[1] ?? 0),
    );
    return `\`${filter}\` skips ${skipped} of ${read + skipped} files`;
  };
  return {
    async reset() {
      const from = original(work, context);
      rmSync(copy(context), { recursive: true, force: true });
      for (const folder of ['', '/_delta_log']) {
        mkdirSync(copy(context) + folder);
        for (const file of readdirSync(from + folder, { withFileTypes: true })) {
          if (file.isFile()) linkSync(`${from}${folder}/${file.name}`, `${copy(context)}${folder}/${file.name}`);
        }
      }
    },
    rows: () => ask(`SELECT count(*), sum(hash(*)) FROM ${table}`),
    async facts() {
      const filters = work.zOrderBy.length > 0 ? POINT_FILTERS : ['ride_id = 4242'];
      return (await Promise.all(filters.map(skipping))).join('; ');
    },
  };
}

function ours(work: Work): Contender {
  return {
    name: 'unshuffle',
    async open(context) {
      const order = work.zOrderBy.length > 0 ? `ZORDER BY (${work.zOrderBy})` : '';
      const statement = `OPTIMIZE delta.\`${copy(context)}\` ${order} OPTIONS (targetFileSize ${work.targetBytes(context)})`;
      return {
        ...around(work, context),
        // A session of its own each time, so that the log is read afresh, as the peer reads it.
        async run() {
          const spark = await openSession(context);
          await spark.execute(statement).finally(() => spark.close());
        },
        close: async () => {},
      };
    },
  };
}

function deltaRs(work: Work): Contender {
  return {
    name: 'delta-rs',
    async open(context) {
      const settings = { table: copy(context), zOrderBy: work.zOrderBy, targetBytes: work.targetBytes(context) };
      return { ...(await pythonPeer('deltalake', 'bench/peers/delta_rs.py', settings)), ...around(work, context) };
    },
  };
}

export const scenarios: Scenario[] = [COMPACT, Z_ORDER].map((work) => ({
  name: work.name,
  prepare: (context) => prepare(work, context),
  contenders: [ours(work), deltaRs(work)],
}));
