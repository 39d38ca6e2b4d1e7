import { UnshuffleError } from '../../errors/error.js';
import { NO_LAYOUT } from '../../plan/layout.js';
import { folderOf, joinPath } from '../../storage/paths.js';
import type { FileStatus } from '../../storage/storage.js';
import {
  BIGINT,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  findField,
  INT,
  type Schema,
  STRING,
  sameName,
  TIMESTAMP,
} from '../../values/types.js';
import { type Footer, widenSchema } from '../files/index.js';
import { parsePartitionFolder, parsePartitionText } from '../layout/names.js';
import type { OpenOptions, TableDefinition } from '../table.js';
import type { ParquetFolder } from './folder.js';
import { hasParquetExtension } from './walk.js';

interface DataFile {
  readonly path: string;
  readonly footer?: Footer | undefined;
}

/** A definition for files with no log, from what was declared and, for the rest, their folders and footers. Undefined if none is Parquet. */
export async function inferDefinition(
  tableFolder: ParquetFolder,
  stored: ReadonlyMap<string, FileStatus>,
  { declared, partitioned }: Pick<OpenOptions, 'declared'> & { readonly partitioned: boolean },
): Promise<TableDefinition | undefined> {
  const files = await dataFiles(tableFolder, stored, declared?.schema === undefined);
  if (files.length === 0 && !partitioned) {
    const [first = ''] = stored.keys();
    throw new UnshuffleError(
      'FAILED_READ_FILE',
      `${joinPath(tableFolder.location, first)} is not a Parquet file. Check the path and the format.`,
    );
  }
  if (files.length === 0 && (stored.size > 0 || !declared?.schema)) return undefined;
  const textsByColumn = partitionTexts(tableFolder, partitioned ? files : []);
  const schema = [...(declared?.schema ?? mergedSchema(tableFolder, files))];

  const partitionBy = [...textsByColumn].map(([name, texts]) => {
    const known = findField(schema, name);
    if (known && (declared?.schema || fits(texts, known.type))) return known.name;
    const field = { name: known?.name ?? name, type: inferPartitionType(texts) };
    schema[known ? schema.indexOf(known) : schema.length] = field;
    return field.name;
  });

  const given = declared?.layout ?? NO_LAYOUT;
  const layout = { ...given, partitionBy: given.partitionBy.length > 0 ? given.partitionBy : partitionBy };
  const absent = [...layout.partitionBy, ...(layout.bucketing?.columns ?? []), ...layout.sortBy].find(
    (name) => !findField(schema, name),
  );
  if (absent !== undefined) {
    throw new UnshuffleError(
      'COLUMN_NOT_DEFINED_IN_TABLE',
      `The layout of ${tableFolder.name} names ${absent}, but its columns are ${schema.map((field) => field.name).join(', ')}.`,
    );
  }
  return { schema, layout, properties: {} };
}

async function dataFiles(
  tableFolder: ParquetFolder,
  stored: ReadonlyMap<string, FileStatus>,
  needFooters: boolean,
): Promise<DataFile[]> {
  const files = [...stored]
    .map(([path, { bytes, stamp }]) => ({ path, place: { path: joinPath(tableFolder.location, path), bytes, stamp } }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const inspected = files.filter(({ path }) => needFooters || !hasParquetExtension(path));
  const inspections = await tableFolder.inspections.of(inspected, tableFolder.environment);
  const footers = new Map(inspected.map(({ path }, index) => [path, inspections[index]?.footer]));
  return files
    .map(({ path }) => ({ path, footer: footers.get(path) }))
    .filter(({ path, footer }) => footer || !footers.has(path));
}

/** Files with more columns come first, so that the order of columns does not depend on the files' random names. */
function mergedSchema({ location, environment }: ParquetFolder, files: readonly DataFile[]): Schema {
  const samples = files.flatMap(({ path, footer }) => (footer ? { path: joinPath(location, path), footer } : []));
  samples.sort((a, b) => b.footer.schema.length - a.footer.schema.length);
  const binaryAsString = environment.settings.value('spark.sql.parquet.binaryAsString');
  return widenSchema([], samples, { stated: false, grow: true, binaryAsString });
}

/** The texts, other than NULL, that each partition column takes. */
export function partitionTexts(
  tableFolder: Pick<ParquetFolder, 'location'>,
  files: readonly DataFile[],
): Map<string, string[]> {
  const samples = new Map(files.map(({ path }) => [folderOf(path), path]));
  let columns: { name: string; texts: Set<string> }[] | undefined;
  for (const [folder, path] of samples) {
    const levels = folder.split('/').flatMap((name) => parsePartitionFolder(name) ?? []);
    columns ??= levels.map(({ column }) => ({ name: column, texts: new Set() }));
    if (
      levels.length !== columns.length ||
      columns.some(({ name }, depth) => !sameName(name, levels[depth]?.column ?? ''))
    ) {
      const [first] = samples.values();
      throw new UnshuffleError(
        'CONFLICTING_PARTITION_COLUMN_NAMES',
        `${first} and ${path} in ${tableFolder.location} are not partitioned by the same columns. Move one away, or read their folders separately.`,
      );
    }
    for (const [depth, { text }] of levels.entries()) if (text !== null) columns[depth]?.texts.add(text);
  }
  for (const [name, text] of files.flatMap(({ footer }) => Object.entries(footer?.partition ?? {}))) {
    columns?.find((column) => sameName(column.name, name))?.texts.add(text);
  }
  return new Map(columns?.map(({ name, texts }) => [name, [...texts]]));
}

/** Whether the type holds every text, and keeps them all apart: `01` and `1` are two strings, not one number. */
function fits(texts: readonly string[], type: DataType): boolean {
  const values = texts.map((text) => parsePartitionText(text, type, 'UTC'));
  return !values.includes(undefined) && new Set(values).size === texts.length;
}

/** Spark takes `1e3` and `1.5e3` for whole numbers, but not `1.0`. */
function wholeDigits(text: string): number | undefined {
  const [, whole, fraction = '', exponent = '0'] = /^[+-]?0*(\d+)(?:\.(\d*))?(?:e\+?(\d+))?$/i.exec(text) ?? [];
  return whole !== undefined && fraction.length <= Number(exponent) ? whole.length + Number(exponent) : undefined;
}

/** Spark's choice, but never one that merges two values. */
export function inferPartitionType(texts: readonly string[]): DataType {
  const all = (pattern: RegExp): boolean => texts.every((text) => pattern.test(text));
  const integers = texts.filter((text) => wholeDigits(text) !== undefined);
  const digits = integers.reduce((most, text) => Math.max(most, wholeDigits(text) ?? 0), 0);
  const candidates: (DataType | false)[] =
    integers.length === texts.length
      ? [INT, BIGINT, digits <= 38 && decimal(digits, 0)]
      : [
          integers.every((text) => fits([text], INT)) &&
            !texts.some((text) => /^[+-]?(inf|infinity|nan)$/.test(text)) &&
            DOUBLE,
          all(/^\d{4}-\d\d-\d\d$/) && DATE,
          all(/^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d)?)?$/) && TIMESTAMP,
        ];
  return (texts.length > 0 && candidates.find((type) => type && fits(texts, type))) || STRING;
}
