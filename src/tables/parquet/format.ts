import * as v from 'valibot';
import { UnshuffleError } from '../../errors/error.js';
import type { DataType, Schema } from '../../values/types.js';
import { optionsGuardRows, optionsIn } from '../properties.js';
import type { Txn } from '../table.js';
import { withComments, withCommentsAsProperties } from './comments.js';

/** Of every file but the entries and checkpoints of a table that needs a later one. */
export const FORMAT_VERSION = 1;
const NEWEST_FORMAT_VERSION = 2;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const names = v.pipe(v.array(v.string()), v.readonly());
const list = <S extends v.GenericSchema>(item: S) => v.pipe(v.array(item), v.readonly());

/** Valibot's own `record` drops keys such as `constructor`, which are fair names for a column. */
export const dictionary = <S extends v.GenericSchema>(value: S) =>
  v.custom<Readonly<Record<string, v.InferOutput<S>>>>(
    (input) => typeof input === 'object' && input !== null && Object.values(input).every((item) => v.is(value, item)),
  );

const yearMonth = v.picklist(['year', 'month']);
const dayTime = v.picklist(['day', 'hour', 'minute', 'second']);

const dataType: v.GenericSchema<DataType> = v.lazy(() => anyType);
export const fields: v.GenericSchema<Schema> = v.array(
  v.object({ name: v.string(), type: dataType, maxLength: v.optional(count), notNull: v.optional(v.boolean()) }),
);

const anyType = v.variant('kind', [
  v.object({ kind: v.picklist(['tinyint', 'smallint', 'int', 'bigint', 'float', 'double']) }),
  v.object({ kind: v.picklist(['void', 'boolean', 'string', 'binary', 'date', 'timestamp', 'timestamp_ntz']) }),
  v.object({ kind: v.literal('decimal'), precision: count, scale: count }),
  v.object({ kind: v.literal('year_month_interval'), from: yearMonth, to: yearMonth }),
  v.object({ kind: v.literal('day_time_interval'), from: dayTime, to: dayTime }),
  v.object({ kind: v.literal('array'), element: dataType }),
  v.object({ kind: v.literal('map'), key: dataType, value: dataType }),
  v.object({ kind: v.literal('struct'), fields }),
]);

const definition = v.pipe(
  v.object({
    schema: fields,
    layout: v.object({
      partitionBy: names,
      bucketing: v.optional(v.object({ columns: names, count: v.pipe(count, v.minValue(1)) })),
      sortBy: names,
      clusterBy: names,
    }),
    properties: dictionary(v.string()),
  }),
  v.check(({ schema, layout }) => {
    const columns = new Set(schema.map((field) => field.name.toLowerCase()));
    const used = [...layout.partitionBy, ...(layout.bucketing?.columns ?? []), ...layout.sortBy];
    return used.every((name) => columns.has(name.toLowerCase()));
  }),
  v.transform(withComments),
);

/** How far a partition folder's name can be trusted. */
const naming = v.object({
  /** The zone in which timestamps in folder names are read. */
  timeZone: v.string(),
  /** Whether some timestamp's folder was named in another zone, or in one whose clocks repeat an hour. */
  shifted: v.boolean(),
  /** Whether every folder is spelt as we would spell it, so that a value's folder can be found without a listing. */
  canonical: v.boolean(),
  /** Whether the table has taken on files in subfolders, and so reads those. */
  nested: v.optional(v.boolean()),
});

/** How another program stores the table's columns. */
const form = v.object({
  columns: list(v.object({ name: v.string(), type: dataType, leaves: names, repeatsFolder: v.optional(v.boolean()) })),
  metadata: dictionary(v.string()),
});

const text = v.nullable(v.string());
export const bounds = dictionary(v.pipe(v.tuple([text, text, v.nullable(count)]), v.readonly()));

/** A log names only files inside its table's folder. */
const relativePath = v.pipe(
  v.string(),
  v.check((path) => !/(^|\/)\.{0,2}(\/|$)/.test(path)),
);
const plainName = v.pipe(v.string(), v.regex(/^[\w-]+$/));

/** A record without `rows` only names a file, and vouches for nothing in it. */
const fileRecord = v.object({
  path: relativePath,
  bytes: count,
  modified: v.number(),
  stamp: v.string(),
  rows: v.optional(count),
  partition: v.optional(list(text)),
  bounds: v.optional(bounds),
  /** A fingerprint of the layout for which `bucket` and `sorted` hold. */
  layout: v.optional(v.string()),
  bucket: v.optional(count),
  sorted: v.optional(v.boolean()),
  /** A fingerprint of the table's schema, if the file has just those columns and types. */
  schema: v.optional(v.string()),
  /** For a file that we did not write, a fingerprint of its Parquet schema. */
  encoding: v.optional(v.string()),

  tags: v.optional(dictionary(v.string())),
});

const state = {
  formatVersion: v.picklist([FORMAT_VERSION, NEWEST_FORMAT_VERSION]),
  /** Tells a table from an earlier one in the same folder. */
  table: v.string(),
  version: count,
  time: count,
  definition,
  naming,
  form: v.optional(form),
  /** The last version that each application committed. */
  transactions: v.optional(list(v.object({ appId: v.string(), version: count }))),
};

export const entry = v.object({
  ...state,
  /** Names the commit's staging folder. */
  id: plainName,
  operation: v.string(),
  added: list(fileRecord),
  removed: list(fileRecord),
  /** Files that were in the folder already. */
  found: list(fileRecord),
  /** Logged files that had vanished. */
  forgotten: list(relativePath),
  /** Whether `removed` is all that the table held. */
  replacesAll: v.boolean(),
  changesRows: v.boolean(),
});

export const checkpoint = v.object({
  ...state,
  /** The parts of each shard, oldest first. */
  shards: dictionary(list(v.object({ name: plainName, files: count }))),
  /** Files that are in no part yet. */
  recent: list(fileRecord),
});

export const part = v.object({ formatVersion: state.formatVersion, files: list(fileRecord) });

export type FileRecord = v.InferOutput<typeof fileRecord>;
export type Naming = v.InferOutput<typeof naming>;
export type Entry = v.InferOutput<typeof entry>;
export type Checkpoint = v.InferOutput<typeof checkpoint>;
export type TableState = Pick<Entry, keyof typeof state>;

/** Version 2 is for a table with a guarantee that a release of version 1 would silently drop. It never goes back to 1. */
export function withFormatVersion(next: Entry): Entry {
  const { schema, layout, properties } = next.definition;
  const isGuarded =
    next.transactions !== undefined ||
    next.form !== undefined ||
    next.naming.nested ||
    schema.some(({ name, notNull }) => notNull && !layout.partitionBy.includes(name)) ||
    optionsGuardRows(optionsIn(properties));
  return isGuarded ? { ...next, formatVersion: NEWEST_FORMAT_VERSION } : next;
}

/** What a purged file is called in the log: the version that removed it, and its place in that entry. */
export const erasedName = (version: number, index: number): string => `erased-${version}-${index}`;

export const isErased = (path: string): boolean => /(^|\/)erased-\d+-\d+$/.test(path);

export function hasCommitted(state: TableState | undefined, txn: Txn): boolean {
  return state?.transactions?.some(({ appId, version }) => appId === txn.appId && version >= txn.version) ?? false;
}

export function encodeState(value: Entry | Checkpoint): Uint8Array {
  return encode({ ...value, definition: withCommentsAsProperties(value.definition) });
}

export function encode(value: object): Uint8Array {
  return Buffer.from(JSON.stringify(value));
}

/** Undefined if it is damaged. */
export function decode<S extends v.GenericSchema>(
  shape: S,
  content: Uint8Array,
  path: string,
): v.InferOutput<S> | undefined {
  let json: { formatVersion?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(content));
  } catch {
    return undefined;
  }
  if (typeof json?.formatVersion === 'number' && json.formatVersion > NEWEST_FORMAT_VERSION) {
    throw new UnshuffleError(
      'UNSUPPORTED_TABLE_VERSION',
      `${path} is in format version ${json.formatVersion}, and this release reads up to ${NEWEST_FORMAT_VERSION}. Upgrade unshuffle to a newer version.`,
    );
  }
  const parsed = v.safeParse(shape, json, { abortEarly: true });
  return parsed.success ? parsed.output : undefined;
}
