// A table's metadata file: its schemas, partition specs, sort orders and snapshots.
import * as v from 'valibot';
import { unsupported } from '../../errors/error.js';
import { damaged } from './errors.js';
import { Fields, Integer, IntegerText } from './schema.js';

const NEWEST_FORMAT = 3;

/** A transform of several columns has `source-ids` instead. None is defined yet, so it counts as unknown. */
const transformed = { 'source-id': v.optional(Integer), transform: v.string() };

const PartitionField = v.object({ ...transformed, name: v.string() });
const SortField = v.object({ ...transformed, direction: v.string(), 'null-order': v.string() });
const Schema = v.object({ 'schema-id': v.optional(Integer, '0'), fields: Fields });

const Snapshot = v.object({
  'snapshot-id': IntegerText,
  'timestamp-ms': Integer,
  'schema-id': v.nullish(Integer),
  'manifest-list': v.nullish(v.string()),
  manifests: v.nullish(v.array(v.string())),
  'key-id': v.nullish(v.string()),
  summary: v.nullish(v.record(v.string(), v.string()), {}),
});

const Stored = v.object({
  'format-version': Integer,
  'table-uuid': v.nullish(v.string()),
  location: v.string(),
  schema: v.nullish(Schema),
  schemas: v.nullish(v.array(Schema)),
  'current-schema-id': v.nullish(Integer),
  'partition-spec': v.nullish(v.array(PartitionField), []),
  'partition-specs': v.nullish(v.array(v.object({ 'spec-id': Integer, fields: v.array(PartitionField) }))),
  'default-spec-id': v.nullish(Integer, '0'),
  'sort-orders': v.nullish(v.array(v.object({ 'order-id': Integer, fields: v.array(SortField) })), []),
  'default-sort-order-id': v.nullish(Integer, '0'),
  properties: v.nullish(v.record(v.string(), v.string()), {}),
  'current-snapshot-id': v.nullish(IntegerText, '-1'),
  snapshots: v.nullish(v.array(Snapshot), []),
  'snapshot-log': v.nullish(v.array(v.object({ 'snapshot-id': IntegerText, 'timestamp-ms': Integer })), []),
  refs: v.nullish(v.record(v.string(), v.object({ 'snapshot-id': IntegerText, type: v.string() })), {}),
});

export type PartitionField = v.InferOutput<typeof PartitionField>;
export type SortField = v.InferOutput<typeof SortField>;
export type Snapshot = v.InferOutput<typeof Snapshot>;
export type Metadata = ReturnType<typeof withDefaults>;

/** Fills in what version 1 may leave out. */
function withDefaults(stored: v.InferOutput<typeof Stored>) {
  const schemas = stored.schemas ?? (stored.schema ? [stored.schema] : []);
  const schemaId = stored['current-schema-id'] ?? stored.schema?.['schema-id'];
  const schema = schemas.find((each) => each['schema-id'] === schemaId);
  if (!schema) throw new RangeError('it has no current schema');
  const snapshotId = stored['current-snapshot-id'];
  const current = stored.snapshots.find((each) => each['snapshot-id'] === snapshotId);
  if (!current && snapshotId !== '-1') throw new RangeError(`it lacks its current snapshot, ${snapshotId}`);
  const specs = stored['partition-specs'] ?? [{ 'spec-id': 0, fields: stored['partition-spec'] }];
  return {
    ...stored,
    schemas,
    schema,
    current,
    specs: new Map(specs.map((spec) => [spec['spec-id'], spec.fields])),
    orders: new Map(stored['sort-orders'].map((order) => [order['order-id'], order.fields])),
  };
}

/** Takes JSON whose numbers are text. `origin` is where it came from, for messages. */
export function parseMetadata(json: unknown, origin: string): Metadata {
  const version = Number((json as Record<string, unknown> | null | undefined)?.['format-version']);
  if (version > NEWEST_FORMAT) throw unsupported(`Iceberg's format version ${version}, which ${origin} has,`);
  try {
    return withDefaults(v.parse(Stored, json));
  } catch (error) {
    throw damaged(origin, error);
  }
}
