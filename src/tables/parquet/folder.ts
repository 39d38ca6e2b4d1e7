import { joinPath } from '../../storage/paths.js';
import type { Storage } from '../../storage/storage.js';
import type { Schema } from '../../values/types.js';
import type { TableEnvironment } from '../table.js';
import { FileIndex } from './file-index.js';
import { Inspections } from './inspections.js';
import { Log } from './log.js';
import type { Ground } from './walker.js';

/** What a session has learnt about a folder. */
export interface Learnt {
  readonly log: Log;
  readonly index: FileIndex;
  readonly inspections: Inspections;
  /** Schemas that other programs' files have widened, by the version and schema that they widen. */
  readonly widened: Map<string, Schema>;
}

/** A table's folder, and the means to work on it. */
export interface ParquetFolder extends Learnt, Pick<Ground, 'recursive' | 'streamLog' | 'matchesName'> {
  /** How messages refer to the table. */
  readonly name: string;
  readonly location: string;
  readonly storage: Storage;
  readonly environment: TableEnvironment;
}

export async function folderAt(location: string, name: string, environment: TableEnvironment): Promise<ParquetFolder> {
  const storage = await environment.storageFor(location);
  const log = new Log(storage, location);
  const learnt = environment.caches.parquetFolders.get(location) ?? {
    log,
    index: new FileIndex(log),
    inspections: new Inspections(location, storage),
    widened: new Map(),
  };
  environment.caches.parquetFolders.set(location, learnt);
  return { ...learnt, name, location, storage, environment };
}

/** A README beside some subfolders is not data, and Hive's `000000_0` is. */
export function groundOf(tableFolder: ParquetFolder): Ground {
  const { location, inspections } = tableFolder;
  return {
    ...tableFolder,
    isData: (path, { bytes, stamp }) =>
      inspections.isParquet({ path, place: { path: joinPath(location, path), bytes, stamp } }),
  };
}
