import type { Storage } from '../../storage/storage.js';
import type { Schema } from '../../values/types.js';
import type { TableEnvironment } from '../table.js';
import { FileIndex } from './file-index.js';
import { Inspections } from './inspections.js';
import { Log } from './log.js';

const MAX_SITES_KEPT = 256;

/** What a session has learnt about a folder. */
interface Memory {
  readonly log: Log;
  readonly index: FileIndex;
  readonly inspections: Inspections;
  /** Schemas that other programs' files have widened, by the version and schema that they widen. */
  readonly widened: Map<string, Schema>;
}

/** A table's folder, and the means to work on it. */
export interface Site extends Memory {
  /** How messages refer to the table. */
  readonly name: string;
  readonly location: string;
  readonly storage: Storage;
  readonly environment: TableEnvironment;
}

const memories = new WeakMap<Storage, Map<string, Memory>>();

export async function siteAt(location: string, name: string, environment: TableEnvironment): Promise<Site> {
  const storage = await environment.storageFor(location);
  const sites = memories.get(storage) ?? new Map<string, Memory>();
  memories.set(storage, sites);
  let memory = sites.get(location);
  if (!memory) {
    const log = new Log(storage, location);
    memory = { log, index: new FileIndex(log), inspections: new Inspections(location, storage), widened: new Map() };
  }
  // A Map keeps its keys in order of insertion, so the first is the one used longest ago.
  sites.delete(location);
  sites.set(location, memory);
  const [oldest] = sites.keys();
  if (oldest && sites.size > MAX_SITES_KEPT) sites.delete(oldest);
  return { ...memory, name, location, storage, environment };
}
