import { existsSync, linkSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { flatFolder, makeTable } from '../data.js';
import { pythonPeer } from '../python-peer.js';
import type { Contender, Context, Scenario, Trial } from '../scenario.js';

/** One OPTIMIZE of a Delta table made from `rides`. */
interface Work {
  readonly name: string;
  /** The rows that the table starts with, out of `rides`, and how many go in a file. */
  start(scale: number): { readonly where: string; readonly rowsPerFile: number };
  readonly zOrderBy: readonly string[];
  targetBytes(context: Context): number;
}

const POINT_FILTERS = ['driver_id = 4242', 'fare = 42.42'];

const COMPACT: Work = {
  name: 'compact',
  start: (scale) => ({ where: `ride_id < ${Math.round(20_000 * scale) * 500}`, rowsPerFile: 500 }),
  zOrderBy: [],
  targetBytes: () => 128 * 2 ** 20,
};

const Z_ORDER: Work = {
  name: 'z-order',
  start: (scale) => ({ where: 'true', rowsPerFile: Math.ceil(7.5e6 * scale) }),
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
  const { where, rowsPerFile } = work.start(context.scale);
  const spark = await openSession(context);
  const rides = spark.read.parquet(flatFolder(context, 'rides')).filter(where);
  await rides.write.format('delta').option('maxRecordsPerFile', rowsPerFile).save(copy(context));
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
