import { duckType, quoteName, quotePath, quoteText, scalarSql } from '../../duckdb/sql-text.js';
import { UnshuffleError } from '../../errors/error.js';
import type { Read, RowFilter } from '../../plan/source.js';
import type { FilePlace, LocalFiles, Storage } from '../../storage/storage.js';
import type { Scalar } from '../../values/scalars.js';
import { type DataType, type Field, findField, isNested, type Schema, sameName, sameType } from '../../values/types.js';
import { groupsBy } from '../partition-groups.js';
import { type Conversion, conversionOf } from './conversions.js';
import type { Wanted } from './excerpts/index.js';
import { detailsOf, type Footer } from './footer.js';
import { localizeParquet } from './localize.js';
import { pinFiles } from './pin.js';

export interface ParquetFile extends FilePlace {
  readonly partition: readonly Scalar[];
  /** Where known for certain. Counting a remote file's rows then takes no request. */
  readonly rows?: number | undefined;
  /** Where known. Files that share one are read as DuckDB would read them itself, which lets it use their statistics. */
  readonly encoding?: Encoding | undefined;
}

/** How a file stores its columns. */
export interface Encoding {
  /** The same only for files whose Parquet schemas are the same. */
  readonly id: string;
  readonly schema: Schema;
  /** Whether we wrote it. Other writers leave NaN out of min and max; ours writes none for a column that holds one. */
  readonly native: boolean;
  readonly details?: Footer['details'];
  readonly namesById?: Footer['namesById'];
}

export function footerEncoding({ encoding, schema, details, namesById }: Footer): Encoding {
  return { id: encoding, schema, native: false, details, namesById };
}

/** A column in the files, found by name without regard to case. It is NULL in a file that lacks it. */
interface StoredColumn extends Field {
  readonly kind: 'stored';
  /** Finds the column by its Parquet field id instead. Give it for all columns or for none. */
  readonly fieldId?: number | undefined;
  /** The name by which the scan's filter knows it. Without one, no rows are skipped by its bounds. */
  readonly filteredAs?: string | undefined;
}

export type ScanColumn = StoredColumn | { readonly kind: 'partition'; readonly depth: number; readonly type: DataType };

export interface ScanOptions {
  readonly filter?: RowFilter | undefined;
  /** The rows of each file after this many may be left out. */
  readonly firstRows?: number | undefined;
  /** Adds a column `file_index`: the position, from 0, of each row's file in the list. */
  readonly fileIndexes?: boolean | undefined;
  /** Adds a last column `row_number`: the position, from 0, of each row in its file. */
  readonly rowNumbers?: boolean | undefined;
  readonly pinFolder?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** Where each of the named columns of a table comes from. */
export function scanColumns(names: readonly string[], schema: Schema, partitionBy: readonly string[]): ScanColumn[] {
  return names.map((name) => {
    const field = findField(schema, name);
    if (!field) throw new UnshuffleError('UNRESOLVED_COLUMN', `The table has no column ${name}.`);
    const depth = partitionBy.findIndex((column) => sameName(column, name));
    return depth < 0 ? { kind: 'stored', ...field, filteredAs: name } : { kind: 'partition', depth, type: field.type };
  });
}

/** Makes files ready for DuckDB, as a SELECT of `f0`, `f1`, .... With no columns at all it has one, which means nothing. */
export async function readParquet(
  storage: Storage,
  files: readonly ParquetFile[],
  columns: readonly ScanColumn[],
  options: ScanOptions = {},
): Promise<Read> {
  const stored = [
    ...new Map(columns.flatMap((column) => (column.kind === 'stored' ? [[column.name, column]] : []))).values(),
  ];
  const local = await localizeParquet(storage, files, (file) => wantedOf(file, stored, options), options.signal);
  let pinned: LocalFiles | undefined;
  const release = async (): Promise<void> => {
    await pinned?.release();
    await local.release();
  };
  try {
    if (options.pinFolder) pinned = await pinFiles(local.paths, options.pinFolder);
    const { paths } = pinned ?? local;
    const inputs = inputsOf(paths, files, stored);
    const localFiles = inputs.map(({ path, partition, localPath }) => ({ path, partition, localPath }));
    // A duration in nanoseconds looks like any other BIGINT to whoever decodes the pages.
    const isConverted = inputs.some(({ conversions }) => conversions.some((each) => each && !each.isOnlyForDuckDB));
    return {
      sql: scanSql(inputs, columns, stored, options),
      parquet: isConverted ? undefined : { columns, files: localFiles },
      release,
    };
  } catch (error) {
    await release();
    throw error;
  }
}

function wantedOf({ rows, encoding }: ParquetFile, stored: readonly StoredColumn[], options: ScanOptions): Wanted {
  // Rows that are numbered must keep their positions, and may yet be dropped as deleted.
  const { filter, firstRows } = options.rowNumbers ? {} : options;
  const isBelieved = (column: StoredColumn): boolean => {
    if (!encoding || encoding.native) return true;
    const name = column.fieldId === undefined ? column.name : encoding.namesById?.get(column.fieldId);
    return name !== undefined && !detailsOf(encoding, name).falseBounds && !conversionOf(column, encoding);
  };
  const columns = stored.map((column) => {
    const name = filter?.columns.find((tested) => tested === column.filteredAs);
    return { ...column, testedAs: name !== undefined && isBelieved(column) ? { name, type: column.type } : undefined };
  });
  return { columns, filter, firstRows, rows, names: encoding?.schema.map(({ name }) => name) };
}

export function pathListSql(paths: readonly string[]): string {
  return `[${paths.map(quotePath).join(', ')}]`;
}

/** A file in the list that a scan was given. */
interface Input extends ParquetFile {
  readonly localPath: string;
  readonly index: number;
  /** One for each stored column. */
  readonly conversions: readonly (Conversion | undefined)[];
  /** The same for files whose conversions are. */
  readonly group: string;
}

function inputsOf(paths: readonly string[], files: readonly ParquetFile[], stored: readonly StoredColumn[]): Input[] {
  const known = new Map<string, Pick<Input, 'conversions' | 'group'>>();
  return files.map((file, index) => {
    const { encoding } = file;
    const key = `${encoding?.id} ${JSON.stringify(encoding?.details)}`;
    let found = known.get(key);
    if (!found) {
      const conversions = stored.map((column) =>
        encoding?.native === false ? conversionOf(column, encoding) : undefined,
      );
      found = { conversions, group: conversions.map((each) => each && each.duck + each.sql('value', 'path')).join() };
      known.set(key, found);
    }
    return { ...file, ...found, localPath: String(paths[index]), index };
  });
}

function selectSql(values: readonly string[], fileIndex: string, rowNumber: string, options: ScanOptions): string {
  const list = values.map((value, index) => `${value} AS f${index}`);
  if (options.fileIndexes) list.push(`${fileIndex}::BIGINT AS file_index`);
  if (options.rowNumbers) list.push(`${rowNumber}::BIGINT AS row_number`);
  return `SELECT ${list.join(', ') || 'true AS present'}`;
}

/** Files whose values need different conversions are scanned apart. */
function scanSql(
  inputs: readonly Input[],
  columns: readonly ScanColumn[],
  stored: readonly StoredColumn[],
  options: ScanOptions,
): string {
  if (inputs.length === 0) {
    const nulls = columns.map((column) => scalarSql(null, column.type));
    return `${selectSql(nulls, 'NULL', 'NULL', options)} WHERE false`;
  }
  const groups = groupsBy(inputs, (input) => input.group);
  const selects = groups.map((group) => {
    const fileIndex = groups.length === 1 ? 'file_index' : byFile(group.map(({ index }) => index));
    const { values, from } = groupSql(group, columns, stored);
    return `${selectSql(values, fileIndex, 'file_row_number', options)} FROM ${from}`;
  });
  return selects.length === 1 ? String(selects[0]) : `SELECT * FROM (${selects.join(' UNION ALL ')})`;
}

function groupSql(
  files: readonly [Input, ...Input[]],
  columns: readonly ScanColumn[],
  stored: readonly StoredColumn[],
): { values: string[]; from: string } {
  const [{ conversions }] = files;
  const isConverted = conversions.some(Boolean);
  const path = isConverted
    ? `(${quoteText(JSON.stringify(files.map((file) => file.path)))}::JSON ->> file_index::BIGINT)`
    : '';
  const direct = canReadDirectly(files, stored);
  const values = columns.map((column) => {
    if (column.kind === 'partition') return partitionSql(files, column.depth, column.type);
    const index = stored.findIndex(({ name }) => name === column.name);
    let value = direct ? `file.${quoteName(column.name)}` : `s${index}`;
    // Under `schema=`, DuckDB pushes a struct's field into the scan by position and so reads the wrong one. CASE stops that.
    if (!direct && isNested(column.type)) value = `(CASE WHEN ${value} IS NOT NULL THEN ${value} END)`;
    const conversion = conversions[index];
    return direct || conversion ? `${conversion?.sql(value, path) ?? value}::${duckType(column.type)}` : value;
  });
  const parameters = [pathListSql(files.map((file) => file.localPath)), 'hive_partitioning=false'];
  if (!direct) parameters.push(`schema=${schemaSql(stored, conversions)}`);
  if (!files.every((file) => file.encoding?.native)) parameters.push('can_have_nan=true');
  return { values, from: `read_parquet(${parameters.join(', ')}) AS file` };
}

/** One long literal binds far faster than a list of short ones. */
function byFile(numbers: readonly (number | undefined)[]): string {
  return `('[${numbers.join(',')}]'::INTEGER[])[file_index::BIGINT + 1]`;
}

/** Without `schema=`, the first file's columns stand for all, and one of them may hide a column that DuckDB adds. */
function canReadDirectly(files: readonly ParquetFile[], columns: readonly StoredColumn[]): boolean {
  const encoding = files[0]?.encoding;
  if (!encoding || files.some((file) => file.encoding?.id !== encoding.id)) return false;
  const types = new Map(encoding.schema.map(({ name, type }) => [name.toLowerCase(), type]));
  if (types.size < encoding.schema.length || ['', 'file_index', 'file_row_number'].some((name) => types.has(name)))
    return false;
  return columns.every(({ name, type, fieldId }) => {
    const held = types.get(name.toLowerCase());
    return fieldId === undefined && held !== undefined && sameType(held, type);
  });
}

/** Renaming every column keeps users' names from hiding DuckDB's `file_index` and `file_row_number`. */
function schemaSql(columns: readonly StoredColumn[], conversions: Input['conversions']): string {
  const entries = columns.map(
    ({ name, fieldId, type }, index) =>
      [fieldId ?? quoteText(name), `s${index}`, conversions[index]?.duck ?? duckType(type)] as const,
  );
  // DuckDB needs at least one.
  if (entries.length === 0) entries.push(["''", 's0', 'INTEGER']);
  const texts = entries.map(
    ([key, name, type]) => `${key}: {name: '${name}', type: ${quoteText(type)}, default_value: NULL}`,
  );
  return `MAP {${texts.join(', ')}}`;
}

/** A constant where all the files agree, else a lookup by file. */
function partitionSql(files: readonly ParquetFile[], depth: number, type: DataType): string {
  const positions = new Map<Scalar, number>();
  const positionByFile = files.map((file) => {
    // A Map would turn -0 into 0. As text it is cast back to the column's type.
    const value = Object.is(file.partition[depth], -0) ? '-0.0' : (file.partition[depth] ?? null);
    if (!positions.has(value)) positions.set(value, positions.size + 1);
    return positions.get(value);
  });
  const values = [...positions.keys()].map((value) => scalarSql(value, type));
  if (values.length === 1) return String(values[0]);
  return `[${values.join(', ')}][${byFile(positionByFile)}]`;
}
