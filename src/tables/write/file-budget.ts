import { UnshuffleError } from '../../errors/error.js';
import type { Job } from './job.js';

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
