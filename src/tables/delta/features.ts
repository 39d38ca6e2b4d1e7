import { isDeepStrictEqual } from 'node:util';
import { UnshuffleError } from '../../errors/error.js';
import type { Metadata, Protocol } from './actions.js';
import { allColumns, type Column, type Mapping } from './columns.js';

/** What each version of the protocol added, before features had names. */
const LEGACY_WRITER_FEATURES: readonly (readonly [feature: string, version: number])[] = [
  ['appendOnly', 2],
  ['invariants', 2],
  ['checkConstraints', 3],
  ['changeDataFeed', 4],
  ['generatedColumns', 4],
  ['columnMapping', 5],
  ['identityColumns', 6],
];

/** The variant features concern only VARIANT columns, whose values we neither read nor write. */
const READABLE = [
  'columnMapping',
  'deletionVectors',
  'timestampNtz',
  'typeWidening',
  'typeWidening-preview',
  'v2Checkpoint',
  'vacuumProtocolCheck',
  'variantShredding',
  'variantShredding-preview',
  'variantType',
  'variantType-preview',
];

const WRITABLE = [
  ...READABLE,
  ...LEGACY_WRITER_FEATURES.map(([feature]) => feature),
  'allowColumnDefaults',
  'checkpointProtection',
  'clustering',
  'domainMetadata',
  'inCommitTimestamp',
];

/** Keys of a column's metadata that put rules on new rows, which we do not evaluate. */
const RULES_ON_ROWS: Readonly<Record<string, string>> = {
  'delta.invariants': 'invariants',
  'delta.generationExpression': 'generatedColumns',
  'delta.identity.start': 'identityColumns',
  CURRENT_DEFAULT: 'allowColumnDefaults',
};

function writerFeatures({ minWriterVersion, writerFeatures }: Protocol): readonly string[] {
  if (minWriterVersion >= 7) return writerFeatures ?? [];
  return LEGACY_WRITER_FEATURES.filter(([, version]) => version <= minWriterVersion).map(([feature]) => feature);
}

function readerFeatures({ minReaderVersion, readerFeatures }: Protocol): readonly string[] {
  return minReaderVersion >= 3 ? (readerFeatures ?? []) : minReaderVersion === 2 ? ['columnMapping'] : [];
}

/** We keep to it by making checkpoints only of the newest version, and by cleaning up nothing. */
export function protectsCheckpoints(protocol: Protocol): boolean {
  return writerFeatures(protocol).includes('checkpointProtection');
}

export function isEnabled({ configuration }: Metadata, key: string): boolean {
  return configuration[key]?.toLowerCase() === 'true';
}

function refusal(action: 'read' | 'write', location: string, needs: string): UnshuffleError {
  return new UnshuffleError(
    `DELTA_UNSUPPORTED_FEATURES_FOR_${action.toUpperCase()}`,
    `To ${action} the Delta table ${location} takes ${needs}, which unshuffle does not implement. Use Spark, with the \`remote\` option.`,
  );
}

function refuseUnknown(action: 'read' | 'write', location: string, features: readonly string[]): void {
  const unknown = features.filter((feature) => !(action === 'read' ? READABLE : WRITABLE).includes(feature));
  if (unknown.length > 0) throw refusal(action, location, `the feature ${unknown.join(', ')}`);
}

export function checkReadable(protocol: Protocol, columns: readonly Column[], location: string): void {
  if (protocol.minReaderVersion > 3) throw refusal('read', location, `reader version ${protocol.minReaderVersion}`);
  refuseUnknown('read', location, readerFeatures(protocol));
  const collated = allColumns(columns).find((column) => column.metadata.__COLLATIONS);
  if (collated) throw refusal('read', location, `the feature collations (on \`${collated.name}\`)`);
}

export function checkWritable(protocol: Protocol, location: string): void {
  if (protocol.minWriterVersion > 7) throw refusal('write', location, `writer version ${protocol.minWriterVersion}`);
  refuseUnknown('write', location, writerFeatures(protocol));
}

export function constraintsOf({ configuration }: Metadata): { name: string; sql: string }[] {
  return Object.entries(configuration).flatMap(([key, sql]) => {
    const name = /^delta\.constraints\.(.*)/is.exec(key)?.[1];
    return name === undefined ? [] : { name, sql };
  });
}

export const hasChangeFeed = (metadata: Metadata): boolean => isEnabled(metadata, 'delta.enableChangeDataFeed');

/** Whether a write that was checked and recorded for one version is so for the other. */
export function hasSameRules(a: Metadata, b: Metadata): boolean {
  return hasChangeFeed(a) === hasChangeFeed(b) && isDeepStrictEqual(constraintsOf(a), constraintsOf(b));
}

/** Rules on rows stand in the way of new rows only, so such a table can still be compacted and deleted from. */
export function checkCanAddRows(columns: readonly Column[], location: string): void {
  for (const column of allColumns(columns)) {
    const [, feature] = Object.entries(RULES_ON_ROWS).find(([key]) => key in column.metadata) ?? [];
    if (feature) throw refusal('write', location, `the feature ${feature} (on \`${column.name}\`)`);
  }
}

export function checkCanRemoveRows(metadata: Metadata, location: string): void {
  if (!isEnabled(metadata, 'delta.appendOnly')) return;
  throw new UnshuffleError(
    'DELTA_CANNOT_MODIFY_APPEND_ONLY',
    `The Delta table ${location} has delta.appendOnly set, so rows cannot be replaced or removed. Append instead.`,
  );
}

/** The property counts only where the protocol has the feature. */
export function canWiden({
  protocol,
  metadata,
}: {
  readonly protocol: Protocol;
  readonly metadata: Metadata;
}): boolean {
  return isEnabled(metadata, 'delta.enableTypeWidening') && readerFeatures(protocol).includes('typeWidening');
}

/** The mode counts only where the protocol has the feature. */
export function mappingOf(protocol: Protocol, { configuration }: Metadata): Mapping {
  const mode = configuration['delta.columnMapping.mode']?.toLowerCase();
  return readerFeatures(protocol).includes('columnMapping') && (mode === 'name' || mode === 'id') ? mode : 'none';
}

/** The lowest protocol that has these features as well. It is the same object if nothing is missing. */
export function withFeatures(protocol: Protocol, needed: readonly string[]): Protocol {
  const present = writerFeatures(protocol);
  const isForReaders = (feature: string): boolean => READABLE.includes(feature);
  const missing = needed.filter(
    (feature) => !(isForReaders(feature) ? readerFeatures(protocol) : present).includes(feature),
  );
  if (missing.length === 0) return protocol;
  const forReaders = [...readerFeatures(protocol), ...missing.filter(isForReaders)];
  const versions = missing.map((feature) => LEGACY_WRITER_FEATURES.find(([name]) => name === feature)?.[1] ?? 7);
  const minWriterVersion = Math.max(protocol.minWriterVersion, ...versions);
  const minReaderVersion = Math.max(
    protocol.minReaderVersion,
    ...forReaders.map((feature) => (feature === 'columnMapping' ? 2 : 3)),
  );
  return {
    minReaderVersion,
    minWriterVersion,
    readerFeatures: minReaderVersion === 3 ? forReaders : undefined,
    writerFeatures: minWriterVersion === 7 ? [...new Set([...present, ...missing])] : undefined,
  };
}

/** Other engines read such a table through files that its writers must bring up to date at each commit. */
export function checkNoSideFiles(metadata: Metadata, location: string): void {
  const [manifests, formats] = [
    'delta.compatibility.symlinkFormatManifest.enabled',
    'delta.universalFormat.enabledFormats',
  ];
  const key = isEnabled(metadata, manifests) ? manifests : metadata.configuration[formats] && formats;
  if (key) throw refusal('write', location, `the files that ${key} asks for`);
}
