import * as v from 'valibot';
import { UnshuffleError } from '../../errors/error.js';
import { parseType, typeSql } from '../../sql/index.js';
import { FORMAT_NAMES, isTextFormat } from '../formats.js';
import { optionsGuardRows } from '../properties.js';

const FORMAT_VERSION = 2;

const names = v.pipe(v.array(v.string()), v.readonly());

const texts = v.record(v.string(), v.string());
const column = v.object({
  name: v.string(),
  type: v.pipe(v.string(), v.transform(parseType)),
  maxLength: v.optional(v.number()),
  notNull: v.optional(v.boolean()),
  comment: v.optional(v.string()),
});

const ENTRY = v.variant('kind', [
  v.object({ kind: v.literal('database'), comment: v.optional(v.string()) }),
  v.object({ kind: v.literal('managed'), options: v.optional(texts) }),
  v.object({
    kind: v.literal('external'),
    /** Relative when inside the warehouse, so that it moves with it. */
    location: v.string(),
    format: v.picklist(FORMAT_NAMES),
    options: texts,
    /** A managed CSV, JSON or text table, whose files go when it is dropped. */
    owned: v.optional(v.boolean()),
    properties: v.optional(texts),
    schema: v.optional(v.pipe(v.array(column), v.readonly())),
    layout: v.optional(
      v.object({
        partitionBy: names,
        bucketing: v.optional(v.object({ columns: names, count: v.number() })),
        sortBy: names,
        clusterBy: names,
      }),
    ),
  }),
  v.object({
    kind: v.literal('view'),
    text: v.string(),
    columns: v.optional(names),
    schema: v.optional(v.pipe(v.array(column), v.readonly())),
    notes: v.optional(v.object({ properties: texts, comments: v.pipe(v.array(v.nullable(v.string())), v.readonly()) })),
    database: v.string(),
    timeZone: v.optional(v.string()),
  }),
  v.object({ kind: v.literal('function'), text: v.string(), database: v.string(), timeZone: v.string() }),
  /** Hides the name's folder: while its files are being deleted, or for good if they are someone else's. */
  v.object({ kind: v.literal('dropped'), deleting: v.boolean() }),
]);

/** What the catalog keeps about one name. */
export type Entry = v.InferOutput<typeof ENTRY>;

const passesBadRows = (options: Readonly<Record<string, string>>): boolean =>
  'columnnameofcorruptrecord' in options || options.mode?.toLowerCase() === 'dropmalformed';

/** Version 2 is only for an entry with a guarantee that a release of version 1 would silently drop. */
function versionNeeded(entry: Entry): number {
  if (entry.kind === 'function') return 2;
  if (entry.kind === 'view') return entry.schema ? 2 : 1;
  if (entry.kind === 'external' && (entry.owned || entry.format === 'text' || passesBadRows(entry.options))) return 2;
  const limitsWrites =
    entry.kind === 'external' &&
    !isTextFormat(entry.format) &&
    entry.schema?.some(({ notNull, maxLength }) => notNull || maxLength !== undefined);
  return limitsWrites || ('options' in entry && optionsGuardRows(entry.options ?? {})) ? 2 : 1;
}

export function encodeEntry(entry: Entry): Uint8Array {
  const schema =
    'schema' in entry ? entry.schema?.map((field) => ({ ...field, type: typeSql(field.type) })) : undefined;
  return Buffer.from(`${JSON.stringify({ formatVersion: versionNeeded(entry), ...entry, schema }, null, 2)}\n`);
}

export function decodeEntry(content: Uint8Array, path: string): Entry {
  let formatVersion: unknown;
  try {
    const json = JSON.parse(Buffer.from(content).toString());
    formatVersion = json.formatVersion;
    if (formatVersion === 1 || formatVersion === FORMAT_VERSION) return v.parse(ENTRY, json);
  } catch {
    // Reported below, with the path.
  }
  if (Number(formatVersion) > FORMAT_VERSION) {
    throw new UnshuffleError(
      'UNSUPPORTED_TABLE_VERSION',
      `${path} was written by a newer unshuffle. Upgrade to use it.`,
    );
  }
  throw new UnshuffleError(
    'CATALOG_DAMAGED',
    `${path} is damaged. It holds no rows: delete it, and create the view or the table with its LOCATION again.`,
  );
}
