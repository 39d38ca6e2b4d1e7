import { availableParallelism, totalmem } from 'node:os';
import { Database } from '../../duckdb/database.js';
import { sweepScratch } from '../../duckdb/scratch.js';
import { registerJavaScriptFunctions } from '../../functions/index.js';
import { registerHashFunctions } from '../../hashing/index.js';
import { Settings } from '../../settings/settings.js';
import type { Engine } from '../engine.js';
import { EmbeddedEngine } from './engine.js';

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
  const database = new Database({
    memory:
      memory ??
      Math.floor(DEFAULT_MEMORY_SHARE * Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY)),
    threads: threads ?? availableParallelism(),
    async prepare(connection) {
      await registerHashFunctions(connection);
      await registerJavaScriptFunctions(connection);
    },
  });
  return new EmbeddedEngine(warehouse, database, settings);
}
