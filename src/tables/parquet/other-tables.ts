// Folders in which another program's log decides which files count. Read as they lie, they would give deleted rows too.
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { eachStored } from '../../storage/many.js';
import { folderOf, joinPath, nameOf } from '../../storage/paths.js';
import type { Storage } from '../../storage/storage.js';
import { writtenFolderOf } from '../layout/names.js';
import { STREAM_LOG } from './stream-log.js';

export interface Owner {
  /** The folder in which its sign was found. */
  readonly location: string;
  readonly title: string;
  readonly advice: string;
}

const STREAMING_SINK = "Spark's streaming sink";
const BY_FOLDER = "Use the table's own folder, and filter its rows";

/** Undefined for a plain folder. `names` are those of its files and folders. */
export async function ownerOf(
  storage: Storage,
  location: string,
  names: readonly string[],
): Promise<Owner | undefined> {
  const holds = async (folder: string, pattern: RegExp): Promise<boolean> =>
    names.includes(folder) && (await storage.namesIn(joinPath(location, folder))).some((name) => pattern.test(name));
  const foreign = (title: string): Owner => ({ location, title, advice: `Use a program that supports ${title}` });
  if (await holds('_delta_log', /^\d{20}\./)) return { location, title: 'Delta Lake', advice: BY_FOLDER };
  if (names.includes(STREAM_LOG))
    return { location, title: STREAMING_SINK, advice: 'Read that folder by its own path, and write to another' };
  if (names.some((name) => /^\.hoodie($|_partition_metadata)/.test(name))) return foreign('Apache Hudi');
  if (await holds('metadata', /\.metadata\.json(\.gz)?$/))
    return { location, title: 'Apache Iceberg', advice: BY_FOLDER };
  if (await holds('snapshot', /^snapshot-\d+$/)) return foreign('Apache Paimon');
  if (names.some((name) => /^(base_\d{7,}|(delete_)?delta_\d{7,}_\d{7,}(_\d+)?)(_v\d+)?$/.test(name)))
    return foreign("Hive's transactional tables");
  return undefined;
}

export const isStreamingSink = (owner: Owner): boolean => owner.title === STREAMING_SINK;

export function ownedError(path: string, { location, title, advice }: Owner): UnshuffleError {
  const where = path === location ? `${path} is` : `${path} is part of ${location},`;
  return new UnshuffleError(
    'NOT_A_TABLE',
    `${where} a table of ${title}, whose log decides which files count. ${advice}.`,
  );
}

/** The table that a folder is, or is a partition of. */
export async function ownerAround(storage: Storage, folder: string): Promise<Owner | undefined> {
  const top = writtenFolderOf(folder);
  // Iceberg keeps its files under `data`, and Delta may keep them under two random characters.
  const places = /^(data|[0-9A-Za-z]{2})$/.test(nameOf(top)) ? [top, folderOf(top)] : [top];
  const owners = await eachStored(places, async (place) => {
    try {
      return await ownerOf(storage, place, await storage.namesIn(place));
    } catch (error) {
      // Someone who may read one partition need not be allowed to look above it.
      if (place !== folder && hasCode(error, 'STORAGE_ACCESS_DENIED', 'STORAGE_ERROR', 'INVALID_LOCATION'))
        return undefined;
      throw error;
    }
  });
  return owners.find(Boolean);
}

export async function refuseOwned(storage: Storage, folders: readonly string[]): Promise<void> {
  const samples = new Map(folders.map((folder) => [writtenFolderOf(folder), folder]));
  await eachStored([...samples.values()], async (folder) => {
    const owner = await ownerAround(storage, folder);
    if (owner) throw ownedError(folder, owner);
  });
}
