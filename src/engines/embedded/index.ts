import { totalmem } from 'node:os';
import { isMainThread } from 'node:worker_threads';
import { ChildRunner } from '../../duckdb/child/child-runner.js';
import { Database } from '../../duckdb/database.js';
import { sweepScratch } from '../../duckdb/scratch.js';
import { SharingRunner } from '../../duckdb/sharing-runner.js';
import { type Batch, UserFunctions } from '../../functions/index.js';
import { Settings } from '../../settings/settings.js';
import type { Engine } from '../engine.js';
import { usableCores } from './cores.js';
import { EmbeddedEngine } from './engine.js';
import { localInstances } from './instances.js';

export interface EmbeddedOptions {
  readonly warehouse: string;
  /** Bytes. */
  readonly memory?: number | undefined;
  readonly threads?: number | undefined;
  readonly conf: Readonly<Record<string, string>>;
}

/** The share of the machine's memory, or of its container's, that a session takes unless told otherwise. */
const DEFAULT_MEMORY_SHARE = 0.75;

export async function openEmbedded({ warehouse, memory, threads, conf }: EmbeddedOptions): Promise<Engine> {
  const settings = new Settings();
  for (const [key, value] of Object.entries(conf)) settings.set(key, value);
  await sweepScratch();
  const userFunctions = new UserFunctions();
  const compute = (batch: Batch) => userFunctions.compute(batch);
  const database = new Database({
    memory:
      memory ??
      Math.floor(DEFAULT_MEMORY_SHARE * Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY)),
    threads: threads ?? usableCores(),
    runner(threads, budget, scratch) {
      const child = new ChildRunner(threads, budget, compute);
      return isMainThread ? new SharingRunner(localInstances(threads, budget, scratch, compute), child) : child;
    },
  });
  return new EmbeddedEngine(warehouse, database, settings, userFunctions);
}
