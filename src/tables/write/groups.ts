import type { RunOptions } from '../../duckdb/database.js';
import { toScalar } from '../../duckdb/scalars.js';
import { UnshuffleError } from '../../errors/error.js';
import { isFloating } from '../../values/types.js';
import type { Column, Job } from './job.js';
import { type Placement, place } from './placement.js';
import { readScratch, rowsIn } from './scratch-files.js';
import { BUCKET, type Slice } from './slices.js';

export interface SliceGroup extends Placement {
  readonly rows: number;
}

const isFloatingColumn = (column: Column | undefined): boolean => column !== undefined && isFloating(column.type);

/** What tells a slice's groups apart. As in Spark, -0.0 has a folder of its own, though it equals 0.0. */
export function groupKeys({ bucket }: Slice, { partitionColumns, layout }: Job): string[] {
  return [
    ...partitionColumns.map(({ sql }) => sql),
    ...(layout.bucketing && bucket === undefined ? [BUCKET] : []),
    ...partitionColumns.filter(isFloatingColumn).map(({ sql }) => `(${sql} = 0 AND signbit(${sql}))`),
  ];
}

/** Counts the files that a write will make, and stops it as soon as they are too many. */
export class FileBudget {
  readonly #job: Job;
  readonly #most: number;
  #files = 0;

  constructor(job: Job) {
    this.#job = job;
    this.#most = job.environment.settings.value('unshuffle.write.maxFiles');
  }

  get most(): number {
    return this.#most;
  }

  spend(files: number): void {
    this.#files += files;
    if (this.#files <= this.#most) return;
    const { partitionBy, bucketing } = this.#job.layout;
    const columns = partitionBy.map((name) => `\`${name}\``).join(', ');
    const causes = [
      ...(columns ? [`value of ${columns}`] : []),
      ...(bucketing ? [`of ${bucketing.count} buckets`] : []),
      ...(this.#job.maxRecordsPerFile ? [`${this.#job.maxRecordsPerFile} rows (maxRecordsPerFile)`] : []),
    ];
    const advice = columns
      ? `Bucket by ${columns} instead (bucketBy), or partition by something coarser`
      : 'Ask for fewer';
    throw new UnshuffleError(
      'TOO_MANY_FILES',
      `This write would make over ${this.#most.toLocaleString('en')} files, one for each ${causes.join(' and each ')}. Nothing was written. ${advice}, or raise unshuffle.write.maxFiles.`,
    );
  }
}

/** GROUP BY drops the sign of -0.0. */
function valueOfGroup(key: string, column: Column | undefined): string {
  if (!isFloatingColumn(column)) return key;
  return `CASE WHEN ${key} <> 0 THEN ${key} WHEN bool_and(signbit(${key})) THEN -abs(${key}) ELSE abs(${key}) END`;
}

/** A slice's groups, in the order of their keys. */
export async function groupsOf(slice: Slice, job: Job, budget: FileBudget, run: RunOptions): Promise<SliceGroup[]> {
  const keys = groupKeys(slice, job);
  const counted =
    keys.length === 0
      ? [[rowsIn(slice.files)]]
      : await job.environment.database.query(
          `SELECT count(*), ${keys.map((key, depth) => valueOfGroup(key, job.partitionColumns[depth]))} FROM ${readScratch(slice.files)} GROUP BY ${keys} ORDER BY ${keys.map((key) => `${key} NULLS FIRST`)} LIMIT ${budget.most + 1}`,
          run,
        );
  const depth = job.partitionColumns.length;
  for (const [rows] of counted)
    budget.spend(job.maxRecordsPerFile ? Math.ceil(Number(rows) / job.maxRecordsPerFile) : 1);
  return counted.map(([rows, ...values]) => {
    const partition = values.slice(0, depth).map(toScalar);
    const bucket = job.layout.bucketing && (slice.bucket ?? (values[depth] as number));
    return { ...place({ partition, bucket }, job), rows: Number(rows) };
  });
}
