import { mapConcurrently } from '../../collections/map-concurrently.js';
import type { RunOptions } from '../../duckdb/database.js';
import type { Job } from './job.js';

/** The part of a write's progress, from 0 to 1, that a phase accounts for. */
export type Share = readonly [from: number, to: number];

/** Runs one phase of a write: a lone step on all cores, several side by side as tasks. */
export function runSteps<T, R>(
  steps: readonly T[],
  job: Job,
  [from, to]: Share,
  work: (step: T, run: RunOptions) => Promise<R>,
  concurrency = job.environment.database.concurrency,
): Promise<R[]> {
  const { signal, onProgress, activity = 'writing' } = job;
  const report = (done: number): void => onProgress?.({ activity, fraction: from + (to - from) * done });
  const alone = steps.length === 1 && !job.isTask;
  let finished = 0;
  return mapConcurrently(steps, { concurrency: job.lowMemory ? 1 : concurrency, signal }, async (step, stop) => {
    const run: RunOptions = alone ? { signal: stop, onProgress: onProgress && report } : { signal: stop, mode: 'task' };
    const result = await work(step, run);
    finished += 1;
    report(finished / steps.length);
    return result;
  });
}
