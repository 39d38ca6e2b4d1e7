import { mkdir, rm } from 'node:fs/promises';
import { isQuotable } from '../../duckdb/sql-text.js';
import { diskError } from '../../storage/local.js';
import { isLocal } from '../../storage/paths.js';
import { newWriteId } from '../write-ids.js';
import type { ParquetFolder } from './folder.js';

/** The folder of one commit's new files, before they are moved into place. */
export interface Staging {
  readonly id: string;
  /** On local disk, for the writer. */
  readonly workFolder: string;
  removeWork(): Promise<void>;
}

export async function openStaging({ log, location, environment }: ParquetFolder): Promise<Staging> {
  const id = newWriteId();
  const workFolder =
    isLocal(location) && isQuotable(location)
      ? log.path('staging', id, 'work')
      : environment.database.scratch.folder().path;
  const make = () => mkdir(workFolder, { recursive: true });
  // A rival whose first write failed may be removing the empty folders above.
  await make()
    .catch(make)
    .catch((error) => Promise.reject(diskError('write to', location, error)));
  return { id, workFolder, removeWork: () => rm(workFolder, { recursive: true, force: true }) };
}
