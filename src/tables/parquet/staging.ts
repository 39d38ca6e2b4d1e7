import { randomUUID } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { hasCode } from '../../errors/error.js';
import { diskError } from '../../storage/local.js';
import { isLocal } from '../../storage/paths.js';
import { fingerprint } from '../files/index.js';
import { eachStored } from './log.js';
import type { Site } from './site.js';

export const RETENTION_MS = 7 * 24 * 3_600_000;

/** Process ids mean the same only within one host and, on Linux, one boot and container. */
function machine(): string {
  try {
    return fingerprint(readFileSync('/proc/sys/kernel/random/boot_id') + readlinkSync('/proc/self/ns/pid'));
  } catch {
    return fingerprint(hostname());
  }
}

/** Whether the writer that made a staging folder is dead, or has been silent for longer than any write takes. */
export function isAbandoned(id: string): boolean {
  const [time, where, pid] = id.split('-');
  if (Number(time) < Date.now() - RETENTION_MS) return true;
  try {
    if (where === machine()) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}

/** The folder of one commit's new files, before they are moved into place. */
export interface Staging {
  readonly id: string;
  /** On local disk, for the writer. */
  readonly workFolder: string;
  removeWork(): Promise<void>;
}

export async function openStaging({ log, location, environment }: Site): Promise<Staging> {
  const id = [Date.now(), machine(), process.pid, randomUUID().slice(0, 8)].join('-');
  const workFolder = isLocal(location) ? log.path('staging', id, 'work') : environment.database.scratch.folder().path;
  const make = () => mkdir(workFolder, { recursive: true });
  // A rival whose first write failed may be removing the empty folders above.
  await make()
    .catch(make)
    .catch((error) => Promise.reject(diskError('write to', location, error)));
  return { id, workFolder, removeWork: () => rm(workFolder, { recursive: true, force: true }) };
}

/** Every file under a folder of the log. */
export async function filesUnder(site: Site, folder: string): Promise<string[]> {
  const { files, folders } = await site.storage.list(folder);
  const nested = await eachStored(folders, (name) => filesUnder(site, `${folder}/${name}`));
  return [...files.map((file) => `${folder}/${file.name}`), ...nested.flat()];
}

export async function deleteFolder(site: Site, folder: string): Promise<void> {
  const { files, folders } = await site.storage.list(folder);
  for (const name of folders) await deleteFolder(site, `${folder}/${name}`);
  await eachStored(files, (file) => site.storage.delete(`${folder}/${file.name}`));
  await site.storage.deleteFolderIfEmpty(folder);
}
