// A snapshot's manifest list and manifests, under the spec's names for their fields.
import { unsupported } from '../../errors/error.js';
import { eachStored } from '../../storage/many.js';
import { readAvro } from './avro.js';
import { damaged } from './errors.js';
import type { IcebergFolder } from './folder.js';
import type { Snapshot } from './metadata.js';

type Optional<T> = T | null | undefined;
type ByFieldId<T> = Optional<readonly { readonly key: number; readonly value: T }[]>;

/** The values of one partition field in all of a manifest's files. */
export interface FieldSummary {
  readonly contains_null: boolean;
  readonly contains_nan?: Optional<boolean>;
  readonly lower_bound?: Optional<Buffer>;
  readonly upper_bound?: Optional<Buffer>;
}

export interface Manifest {
  readonly manifest_path: string;
  readonly partition_spec_id: number;
  /** Absent or 0 for data files, and 1 for delete files. */
  readonly content?: Optional<number>;
  readonly sequence_number?: Optional<bigint>;
  readonly added_files_count?: Optional<number>;
  readonly existing_files_count?: Optional<number>;
  /** Older writers' names for the two above. */
  readonly added_data_files_count?: Optional<number>;
  readonly existing_data_files_count?: Optional<number>;
  readonly partitions?: Optional<readonly FieldSummary[]>;
}

export const [DATA, POSITION_DELETES, EQUALITY_DELETES] = [0, 1, 2];

/** A file of rows or of deletes. */
export interface ContentFile {
  readonly content?: Optional<number>;
  readonly file_path: string;
  readonly file_format: string;
  /** In the order of the spec's fields. */
  readonly partition: Readonly<Record<string, unknown>>;
  readonly record_count: bigint;
  readonly file_size_in_bytes: bigint;
  readonly null_value_counts?: ByFieldId<bigint>;
  readonly nan_value_counts?: ByFieldId<bigint>;
  readonly lower_bounds?: ByFieldId<Buffer>;
  readonly upper_bounds?: ByFieldId<Buffer>;
  readonly key_metadata?: Optional<Buffer>;
  readonly equality_ids?: Optional<readonly (number | bigint)[]>;
  readonly sort_order_id?: Optional<number>;
  readonly referenced_data_file?: Optional<string>;
  readonly content_offset?: Optional<bigint>;
  readonly content_size_in_bytes?: Optional<bigint>;
}

export interface Entry {
  readonly status: number;
  readonly sequence_number?: Optional<bigint>;
  readonly data_file: ContentFile;
}

const DELETED = 2;

export function metric<T>(metrics: ByFieldId<T>, fieldId: number): T | undefined {
  return metrics?.find(({ key }) => key === fieldId)?.value;
}

/** NaN if the list does not say. */
function liveFiles(manifest: Manifest): number {
  const added = manifest.added_files_count ?? manifest.added_data_files_count ?? Number.NaN;
  return added + (manifest.existing_files_count ?? manifest.existing_data_files_count ?? Number.NaN);
}

/** These files never change, and their names are never used again, so the session remembers them by path. */
async function readRecords<T extends object>(folder: IcebergFolder, uri: string, required: keyof T & string) {
  const path = folder.resolve(uri);
  const cache = folder.environment.caches.icebergManifests;
  let found = cache.get(path);
  if (!found) {
    found = await readAvro<object>(await folder.read(uri)).catch((error) => {
      throw damaged(path, error);
    });
    cache.set(path, found);
  }
  if (!found.records.every((record) => required in record)) throw damaged(path, `it has no ${required}`);
  return { records: found.records as readonly T[], header: found.header };
}

/** The manifests that may have live files. */
export async function manifestsOf(folder: IcebergFolder, snapshot: Snapshot): Promise<Manifest[]> {
  const { 'manifest-list': list, manifests: paths } = snapshot;
  if (snapshot['key-id']) throw unsupported(`Reading the encrypted Iceberg table ${folder.location}`);
  if (list) {
    const { records } = await readRecords<Manifest>(folder, list, 'manifest_path');
    if (records.length === 0 && Number(snapshot.summary['total-data-files']) > 0)
      throw damaged(folder.resolve(list), 'it lists no manifests');
    return records.filter((manifest) => liveFiles(manifest) !== 0);
  }
  if (!paths) throw damaged(`snapshot ${snapshot['snapshot-id']} of ${folder.location}`, 'it has no manifest list');
  // Version 1 may name the manifests in the snapshot itself.
  return eachStored(paths, async (path) => {
    const { header } = await readRecords<Entry>(folder, path, 'data_file');
    return { manifest_path: path, partition_spec_id: Number(header['partition-spec-id'] ?? 0) };
  });
}

export async function liveEntries(folder: IcebergFolder, manifest: Manifest): Promise<Entry[]> {
  const { records } = await readRecords<Entry>(folder, manifest.manifest_path, 'data_file');
  const live = records.filter(({ status }) => status !== DELETED);
  if (live.length < liveFiles(manifest))
    throw damaged(folder.resolve(manifest.manifest_path), `it has ${live.length} of ${liveFiles(manifest)} files`);
  return live;
}
