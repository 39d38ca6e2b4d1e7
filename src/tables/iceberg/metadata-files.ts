// Finds a table's metadata with no catalog to say which file is current.
import { gunzipSync } from 'node:zlib';
import { UnshuffleError } from '../../errors/error.js';
import { folderOf, joinPath, nameOf } from '../../storage/index.js';
import type { Storage } from '../../storage/storage.js';
import { parseExactJson } from '../../text/exact-json.js';
import { groupsBy } from '../partition-groups.js';
import type { TableEnvironment } from '../table.js';
import { damaged, missing } from './errors.js';
import { type Metadata, parseMetadata } from './metadata.js';
import { METADATA_FILE } from './table-format.js';

export const METADATA_FOLDER = 'metadata';

/** `v3` from a Hadoop catalog, or `00003-uuid` from any other. A bare uuid is a commit that has not finished. */
const NUMBERED = /^(?:v(\d+)\.|(\d+)-[\da-f]{8}-)/;

const numberOf = (name: string): number => Number(NUMBERED.exec(name)?.slice(1).join(''));

async function readMetadata(path: string, storage: Storage, { caches }: TableEnvironment) {
  const status = await storage.stat(path);
  if (!status) return undefined;
  const key = `${path} ${status.bytes} ${status.stamp}`;
  const known = caches.icebergMetadata.get(key);
  if (known) return known;
  const content = await storage.read(path);
  if (!content) throw missing(path);
  let json: unknown;
  try {
    json = parseExactJson(new TextDecoder().decode(/\.gz(\.|$)/.test(nameOf(path)) ? gunzipSync(content) : content));
  } catch (error) {
    throw damaged(path, error);
  }
  const metadata = parseMetadata(json, path);
  caches.icebergMetadata.set(key, metadata);
  return metadata;
}

/**
 * The file with the highest number, as `version-hint.text` may lag behind. Numbers repeat after a commit that failed, or if
 * a dropped table left its files. Only the catalog then knows which is current.
 */
async function newestIn(folder: string, storage: Storage, environment: TableEnvironment): Promise<string | undefined> {
  const names = (await storage.namesIn(folder)).filter((name) => METADATA_FILE.test(name) && NUMBERED.test(name));
  names.sort((a, b) => numberOf(a) - numberOf(b));
  const ambiguous = (rivals: readonly string[]): UnshuffleError =>
    new UnshuffleError(
      'ICEBERG_AMBIGUOUS_METADATA',
      `${folder} has ${rivals.join(' and ')}, so the folder does not tell which version is current. Read the table through its catalog, or name a metadata file.`,
    );
  const styles = groupsBy(names.toReversed(), (name) => String(name.startsWith('v')));
  if (styles.length > 1) throw ambiguous(styles.map(([newest]) => newest));
  const versions = groupsBy(names, (name) => String(numberOf(name)));
  const newest = versions.at(-1);
  if (newest && newest.length > 1) throw ambiguous(newest);
  const repeated = versions.find((same) => same.length > 1) ?? [];
  const rivals = await Promise.all(repeated.map((name) => readMetadata(joinPath(folder, name), storage, environment)));
  if (new Set(rivals.map((each) => each?.['table-uuid'])).size > 1) throw ambiguous(repeated);
  return newest && joinPath(folder, newest[0]);
}

/** The metadata at a table's folder or in one file, and the folder that it lies beneath, if that is laid out as a table's. */
export async function findMetadata(
  location: string,
  environment: TableEnvironment,
): Promise<{ metadata: Metadata; folder: string | undefined } | undefined> {
  const storage = await environment.storageFor(location);
  const path = METADATA_FILE.test(location)
    ? location
    : await newestIn(joinPath(location, METADATA_FOLDER), storage, environment);
  const metadata = path && (await readMetadata(path, storage, environment));
  if (!metadata) return undefined;
  return { metadata, folder: nameOf(folderOf(path)) === METADATA_FOLDER ? folderOf(folderOf(path)) : undefined };
}
