import { sumOf } from '../collections/lists.js';
import type { Attribute } from '../plan/expression.js';
import type { DataFile, Source } from '../plan/source.js';
import type { DataType, Schema } from '../values/types.js';
import type { MaterializedFile } from './plan.js';

export interface Estimate {
  /** Spark's figure, which picks the first plan's joins: file sizes, scaled by row width, with no credit for filters. */
  readonly plannedBytes: number;
  /** Our best guesses, for memory and for what is worth doing. */
  readonly rows: number;
  readonly bytes: number;
}

const ROW_OVERHEAD = 8;

/** Spark's default size of a value. */
function widthOf(type: DataType): number {
  switch (type.kind) {
    case 'void':
    case 'boolean':
    case 'tinyint':
      return 1;
    case 'smallint':
      return 2;
    case 'int':
    case 'float':
    case 'date':
    case 'year_month_interval':
      return 4;
    case 'decimal':
      return type.precision > 18 ? 16 : 8;
    case 'string':
      return 20;
    case 'binary':
      return 100;
    case 'array':
      return widthOf(type.element);
    case 'map':
      return widthOf(type.key) + widthOf(type.value);
    case 'struct':
      return sumOf(type.fields, (field) => widthOf(field.type));
    default:
      return 8;
  }
}

export function rowWidth(columns: Schema): number {
  return ROW_OVERHEAD + sumOf(columns, (column) => widthOf(column.type));
}

export function estimateRows(rows: number, output: readonly Attribute[]): Estimate {
  const bytes = rows * rowWidth(output);
  return { plannedBytes: bytes, rows, bytes };
}

export function rowsIn(file: DataFile, { schema }: Source): number {
  return file.rows ?? Math.ceil(file.bytes / rowWidth(schema));
}

export function estimateScan(
  source: Source,
  output: readonly Attribute[],
  { listed, files }: { readonly listed: readonly DataFile[]; readonly files: readonly DataFile[] },
): Estimate {
  const share = rowWidth(output) / rowWidth(source.schema);
  const rows = sumOf(files, (file) => rowsIn(file, source));
  return {
    plannedBytes: sumOf(listed, (file) => file.bytes) * share,
    rows,
    // Long strings take more than their default width, and show in the files' sizes.
    bytes: Math.max(rows * rowWidth(output), sumOf(files, (file) => file.bytes) * share),
  };
}

export function measure(files: readonly MaterializedFile[], output: readonly Attribute[]): Estimate {
  const rows = sumOf(files, (file) => file.rows);
  const bytes = Math.max(rows * rowWidth(output), rows && sumOf(files, (file) => file.bytes));
  return { plannedBytes: bytes, rows, bytes };
}

/** For an operator that changes the columns and keeps `fraction` of the rows. */
export function reshaped(
  input: { readonly estimate: Estimate; readonly output: readonly Attribute[] },
  output: readonly Attribute[],
  fraction = 1,
): Estimate {
  const { plannedBytes, rows, bytes } = input.estimate;
  const widening = rowWidth(output) / rowWidth(input.output);
  return { plannedBytes: plannedBytes * widening, rows: rows * fraction, bytes: bytes * widening * fraction };
}
