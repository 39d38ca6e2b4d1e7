import { UnshuffleError } from '../../errors/error.js';
import type { TimeTravel } from '../../plan/syntax/query.js';
import type { HistoryEntry } from '../table.js';
import { millisecondsAt } from '../time-travel.js';
import type { Metadata, Snapshot } from './metadata.js';
import type { IcebergField } from './schema.js';

/** A table with no rows yet has no snapshot. */
export interface Version {
  readonly snapshot: Snapshot | undefined;
  readonly columns: readonly IcebergField[];
}

/** As in Spark, a branch is read with today's columns, and any other snapshot with those that it had. */
export function versionAsOf(metadata: Metadata, asOf: TimeTravel | undefined, name: string, zone: string): Version {
  const { current, schema, schemas, snapshots, refs } = metadata;
  const byId = (id: string | undefined) => snapshots.find((snapshot) => snapshot['snapshot-id'] === id);
  const past = (snapshot: Snapshot | undefined, wanted: string): Version => {
    if (!snapshot)
      throw new UnshuffleError('VERSION_NOT_FOUND', `${name} has no ${wanted}. DESCRIBE HISTORY lists its snapshots.`);
    return {
      snapshot,
      columns: (schemas.find((each) => each['schema-id'] === snapshot['schema-id']) ?? schema).fields,
    };
  };
  if (!asOf) return { snapshot: current, columns: schema.fields };
  if ('timestamp' in asOf) {
    const time = millisecondsAt(asOf.timestamp, zone);
    // The log says what was current then. The snapshots also hold branches, and what was rolled back.
    const logged = metadata['snapshot-log'].findLast((entry) => entry['timestamp-ms'] <= time);
    return past(byId(logged?.['snapshot-id']), `snapshot as early as ${asOf.timestamp}`);
  }
  const version = String(asOf.version);
  const ref = byId(version) || !Object.hasOwn(refs, version) ? undefined : refs[version];
  if (version === 'main' && !ref) return { snapshot: current, columns: schema.fields };
  const found = past(byId(ref?.['snapshot-id'] ?? version), `snapshot, branch or tag ${version}`);
  return ref?.type === 'branch' ? { ...found, columns: schema.fields } : found;
}

/** Newest first. */
export function historyOf({ snapshots }: Metadata): HistoryEntry[] {
  return snapshots
    .map(({ 'snapshot-id': id, 'timestamp-ms': timestamp, summary }) => ({
      version: BigInt(id),
      timestamp,
      operation: summary.operation?.toUpperCase() ?? 'UNKNOWN',
      filesAdded: Number(summary['added-data-files'] ?? 0),
      filesRemoved: Number(summary['deleted-data-files'] ?? 0),
    }))
    .sort((a, b) => a.timestamp - b.timestamp)
    .reverse();
}
