import type { RunOptions } from '../../duckdb/database.js';
import { toScalar } from '../../duckdb/scalars.js';
import { UnshuffleError } from '../../errors/error.js';
import type { Group, Job } from './job.js';
import { BUCKET, type Slice } from './slices.js';

/** The columns of a slice that tell its groups apart. */
export function groupKeys({ bucket }: Slice, { partitionColumns, layout }: Job): string[] {
  return [...partitionColumns.map(({ sql }) => sql), ...(layout.bucketing && bucket === undefined ? [BUCKET] : [])];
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

/** A slice's groups, in the order of their keys. */
export async function groupsOf(slice: Slice, job: Job, budget: FileBudget, run: RunOptions): Promise<Group[]> {
  const keys = groupKeys(slice, job).join(', ');
  const counted =
    keys === ''
      ? [[slice.rows]]
      : await job.environment.database.query(
          `SELECT count(*), ${keys} FROM ${slice.from} GROUP BY ${keys} ORDER BY ${keys} LIMIT ${budget.most + 1}`,
          run,
        );
  const depth = job.partitionColumns.length;
  return counted.map(([rows, ...values]) => {
    budget.spend(job.maxRecordsPerFile ? Math.ceil(Number(rows) / job.maxRecordsPerFile) : 1);
    // -0.0 and 0.0 are one group, and must be one folder whichever of them stands for it.
    const partition = values.slice(0, depth).map((value) => (value === 0 ? 0 : toScalar(value)));
    return { partition, bucket: slice.bucket ?? (values[depth] as number | undefined) };
  });
}
