import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { sumOf } from '../../collections/lists.js';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import type { RunOptions } from '../../duckdb/database.js';
import { Declined } from '../../kernel/faults.js';
import type { Scan, ScanInput } from '../../kernel/program.js';
import type { Chain, FileFormat, FilesSink, ScatterSink, WriteSink, Written } from '../../kernel/write/sinks.js';
import { newAttribute } from '../../plan/expression.js';
import { flush } from '../../storage/flush.js';
import { diskError } from '../../storage/local.js';
import { MB } from '../../text/bytes.js';
import { compareScalars } from '../../values/scalars.js';
import { isInterval, isNested, type Schema } from '../../values/types.js';
import { partitionKey } from '../partition-groups.js';
import type { RowPart } from '../row-source.js';
import type { TableEnvironment } from '../table.js';
import { copyToParquet } from './duckdb/copy.js';
import { removeFiles, scratchCopy } from './duckdb/scratch-files.js';
import { type Encoder, footerOf, type PlacedFile, type PlannedGroup } from './encoder.js';
import { FileBudget } from './file-budget.js';
import type { Column, Group, Job } from './job.js';
import { runSteps } from './steps.js';

interface ChainedGroup extends Group {
  rows: number;
  readonly chains: Chain[];
}

/** DuckDB hands rows over in files of this size, each deleted once it is scattered, so that scratch space is not doubled. */
const HANDED_FILE_BYTES = 64 * MB;
/** Small groups share a task, up to so many rows or groups. */
const [TASK_ROWS, TASK_GROUPS] = [250_000, 64];

/** Steps beyond the workers' number, which wait for the disk meanwhile. */
const FLUSHING_STEPS = 2;

/** The commit would force them all to disk at the end, with every core idle. */
async function flushLarge(files: readonly { readonly localPath: string; readonly bytes: number }[]): Promise<void> {
  for (const { localPath, bytes } of files)
    if (bytes >= MB / 2) await flush(localPath).catch((error) => Promise.reject(diskError('write', localPath, error)));
}

export function kernelCanWrite({ schema, compression }: Job): boolean {
  const isFlat = schema.every(({ type }) => !isNested(type) && !isInterval(type) && type.kind !== 'void');
  return isFlat && ['snappy', 'uncompressed', 'none'].includes(compression);
}

/** Runs a sink on a worker, over the rows of some Parquet files. If all are sorted as the sink wants, they are merged. */
export async function runSink(
  sink: WriteSink,
  { schema, input }: { readonly schema: Schema; readonly input?: ScanInput },
  { kernel, database }: TableEnvironment,
  signal: AbortSignal | undefined,
): Promise<Written> {
  const output = schema.map(({ name, type }) => newAttribute(name, type));
  const isSorted = sink.kind === 'files' && sink.format.sortBy.length > 0 && input?.files.every((file) => file.sorted);
  const merge = isSorted ? { keys: sink.format.sortBy.flatMap((at) => output[at] ?? []), columns: output } : undefined;
  const root: Scan = { kind: 'scan', input: 0, output, steps: [], ranges: [], merge };
  const scratch = database.scratch.folder();
  const task = {
    stage: kernel.newStage(),
    program: { root, output, lookupColumns: [] },
    inputs: input ? [input] : [],
    sink: isSorted ? { ...sink, isSorted } : sink,
    scratch: join(scratch.path, 'run'),
  };
  const outputs = kernel.run(task, { signal });
  try {
    return (await outputs.next()).value.written;
  } finally {
    await outputs.return(undefined);
    await scratch.remove();
  }
}

/** Gives a part's rows to sinks: straight from the kernel if it can compute them, and else through files from DuckDB. */
async function feed(
  part: RowPart,
  newSink: () => ScatterSink | FilesSink,
  job: Job,
  run: RunOptions,
): Promise<Written[]> {
  const { schema, environment, rows } = job;
  const { database, kernel } = environment;
  const sink = newSink();
  try {
    if (part.feed) return [await part.feed(sink, run.signal)];
  } catch (error) {
    if (!(error instanceof Declined)) throw error;
  }
  const scratch = database.scratch.folder();
  try {
    const cutting = sink.kind === 'scatter' ? [`FILE_SIZE_BYTES ${HANDED_FILE_BYTES}`] : [];
    const files = await part.use((select) => {
      const copy = scratchCopy(
        { select, under: scratch.path, splitBy: [] },
        { openFiles: 1, columns: schema },
        database,
      );
      const options = [...copy.options, ...(rows.ordered ? ['PRESERVE_ORDER true'] : cutting)];
      return copyToParquet({ ...copy, options }, database, run);
    });
    const columns = schema.map((_, i) => ({ kind: 'stored', name: `f${i}` }) as const);
    return await mapConcurrently(
      files,
      { concurrency: kernel.threads, signal: run.signal },
      async (file, signal, i) => {
        const input = {
          columns,
          files: [{ path: file.localPath, localPath: file.localPath, partition: [], sorted: false }],
        };
        // The first takes the place of whatever a declined task left.
        const written = await runSink(i === 0 ? sink : newSink(), { schema, input }, environment, signal);
        await removeFiles([file]);
        return written;
      },
    );
  } finally {
    await scratch.remove();
  }
}

function formatOf(job: Job, positionOf: (column: Column) => number): FileFormat {
  return {
    columns: job.dataColumns.map((column) => ({ position: positionOf(column), name: column.name })),
    sortBy: job.sortColumns.map(positionOf),
    isCompressed: job.compression === 'snappy',
    fileBytes: job.targetFileBytes,
  };
}

function targetOf({ placement, rowsPerFile }: Omit<PlannedGroup, 'rows'>, job: Job): FilesSink['target'] {
  return { path: join(job.stagingFolder, randomUUID()), rowsPerFile, metadata: footerOf(job, placement.footer) };
}

const concurrency = ({ rows, environment }: Job): number =>
  rows.parts.every((part) => part.feed)
    ? environment.kernel.threads + FLUSHING_STEPS
    : environment.database.concurrency;

const compareGroups = (a: Group, b: Group): number =>
  a.partition.reduce<number>((order, value, i) => order || compareScalars(value, b.partition[i] ?? null), 0) ||
  (a.bucket ?? 0) - (b.bucket ?? 0);

/** Each group's chains are in the order of the parts, so its rows keep the order that they came in. */
async function scatter(kept: readonly Column[], job: Job, folder: string): Promise<ChainedGroup[]> {
  const { rows, partitionColumns, bucketing } = job;
  const positions = (columns: readonly Column[]): number[] => columns.map(({ position }) => position);
  const budget = new FileBudget(job);
  const newSink = (): ScatterSink => ({
    kind: 'scatter',
    path: join(folder, randomUUID()),
    partitionBy: positions(partitionColumns),
    bucketing: bucketing && { columns: positions(bucketing.columns), count: bucketing.count },
    kept: positions(kept),
    maxGroups: budget.most,
  });
  const groups = new Map<string, ChainedGroup>();
  const groupFor = ({ partition, bucket }: Group): ChainedGroup => {
    const key = `${bucket}/${partitionKey(partition)}`;
    if (!groups.has(key)) budget.spend(1);
    const group = groups.get(key) ?? { partition, bucket, rows: 0, chains: [] };
    groups.set(key, group);
    return group;
  };
  const scatterPart = async (part: RowPart, run: RunOptions) =>
    (await feed(part, newSink, job, run)).flatMap((written) =>
      written.groups.map((found) => [groupFor(found), found] as const),
    );
  for (const [group, found] of (await runSteps(rows.parts, job, [0, 0.45], scatterPart, concurrency(job))).flat()) {
    group.rows += found.rows;
    group.chains.push(found.chain);
  }
  return [...groups.values()].sort(compareGroups);
}

/** The largest first, so that the workers finish together. */
function inTasks<T extends PlannedGroup>(groups: readonly T[]): T[][] {
  const tasks: T[][] = [];
  for (const group of groups.toSorted((a, b) => b.rows - a.rows)) {
    const last = tasks.at(-1);
    if (last && last.length < TASK_GROUPS && sumOf(last, ({ rows }) => rows) < TASK_ROWS) last.push(group);
    else tasks.push([group]);
  }
  return tasks;
}

/** Writes flat types, with Snappy or no codec. It throws `Declined` if rows are too wide for a worker's memory. */
export const kernelEncoder: Encoder = {
  concurrency,

  async writePart(part, placement, job, run) {
    const format = formatOf(job, ({ position }) => position);
    const target = targetOf({ placement, rowsPerFile: Infinity }, job);
    const written = await feed(part, () => ({ kind: 'files', format, target }), job, run);
    const files = written.flatMap((each) => each.files.flat());
    await flushLarge(files);
    return files.map((file) => ({ ...file, placement }));
  },

  async stage(job, scratchFolder) {
    const { environment } = job;
    const kept = [...new Set([...job.dataColumns, ...job.sortColumns])];
    const groups = await scatter(kept, job, scratchFolder);
    const format = formatOf(job, (column) => kept.indexOf(column));
    const write = async (planned: readonly PlannedGroup[]): Promise<PlacedFile[]> => {
      const work = planned.map((group, i) => ({
        ...group,
        chains: groups[i]?.chains ?? [],
        files: [] as PlacedFile[],
      }));
      const finish = async (task: typeof work, { signal }: RunOptions): Promise<void> => {
        const targets = task.map((group) => ({ chains: group.chains, target: targetOf(group, job) }));
        const { files } = await runSink(
          { kind: 'groups', format, groups: targets },
          { schema: kept },
          environment,
          signal,
        );
        for (const [i, group] of task.entries())
          group.files = (files[i] ?? []).map((file) => ({ ...file, placement: group.placement }));
        await flushLarge(files.flat());
      };
      await runSteps(inTasks(work), job, [0.45, 1], finish, environment.kernel.threads + FLUSHING_STEPS);
      return work.flatMap(({ files }) => files);
    };
    return { groups, write };
  },
};
