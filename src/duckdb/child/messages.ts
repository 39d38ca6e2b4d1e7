import * as api from '@duckdb/node-api';
import type { Chunk } from '../chunk.js';
import type { Mode } from '../runner.js';

/** A message keeps no classes, so each of DuckDB's values travels with the name of its own. */
type Packed = unknown;

/** A column of numbers, text or bytes is sent as it is, and one of dates, decimals or the like as a list for each field. */
type PackedColumn =
  | { readonly kind: 'plain' | 'nested'; readonly values: readonly Packed[] }
  | { readonly kind: 'flat'; readonly className: string; readonly fields: readonly [string, readonly unknown[]][] };

export interface PackedChunk {
  readonly rowCount: number;
  readonly columns: readonly PackedColumn[];
}

export interface Start {
  readonly sql: string;
  readonly isStreamed: boolean;
  readonly isWatched: boolean;
  readonly mode: Mode | undefined;
  readonly unordered: boolean | undefined;
  readonly given: { readonly types: readonly string[]; readonly chunks: Packed } | undefined;
}

export type Order =
  | { readonly kind: 'start'; readonly statement: number; readonly start: Start }
  | { readonly kind: 'next' | 'stop'; readonly statement: number }
  | { readonly kind: 'limit'; readonly bytes: number }
  | { readonly kind: 'measure' };

/** Each gets one reply. */
export type Request = Order & { readonly id: number };

export interface Reply {
  readonly id: number;
  /** A stream ends with none. */
  readonly chunks: readonly PackedChunk[];
  /** The memory in use, where that was asked. */
  readonly bytes?: number;
  readonly error?: { readonly code: string; readonly message: string; readonly cause: unknown };
}

export interface Progress {
  readonly statement: number;
  readonly fraction: number;
}

const isPlain = (value: unknown): boolean => typeof value !== 'object' || value === null || value instanceof Uint8Array;

export function pack(value: unknown): Packed {
  if (isPlain(value)) return value;
  if (Array.isArray(value)) return value.map(pack);
  const fields = Object.entries(value as object).map(([name, field]) => [name, pack(field)]);
  return { className: Object.getPrototypeOf(value).constructor.name, fields };
}

export function unpack(packed: Packed): unknown {
  if (isPlain(packed)) return packed;
  if (Array.isArray(packed)) return packed.map(unpack);
  const { className, fields } = packed as { className: string; fields: [string, Packed][] };
  const value = Object.fromEntries(fields.map(([name, field]) => [name, unpack(field)]));
  return className === 'Object' ? value : Object.setPrototypeOf(value, Reflect.get(api, className).prototype);
}

function packColumn(values: readonly api.DuckDBValue[]): PackedColumn {
  const sample = values.find((value) => value !== null);
  if (isPlain(sample)) return { kind: 'plain', values };
  if (!Object.values(sample as object).every(isPlain)) return { kind: 'nested', values: values.map(pack) };
  const fieldOf = (name: string): unknown[] => values.map((value) => value && Reflect.get(value as object, name));
  const fields = Object.keys(sample as object).map((name): [string, unknown[]] => [name, fieldOf(name)]);
  return { kind: 'flat', className: (sample as object).constructor.name, fields };
}

function unpackColumn(column: PackedColumn, rows: number): unknown {
  if (column.kind !== 'flat') return column.kind === 'plain' ? column.values : unpack(column.values);
  const { prototype } = Reflect.get(api, column.className);
  return Array.from({ length: rows }, (_, row) => {
    if (column.fields[0]?.[1][row] === null) return null;
    const value = Object.create(prototype);
    for (const [name, values] of column.fields) value[name] = values[row];
    return value;
  });
}

export function packChunk(chunk: Chunk): PackedChunk {
  const columns = Array.from({ length: chunk.columnCount }, (_, index) => packColumn(chunk.column(index)));
  return { rowCount: chunk.rowCount, columns };
}

export function unpackChunk({ rowCount, columns }: PackedChunk): Chunk {
  const column = (index: number) => unpackColumn(columns[index] as PackedColumn, rowCount) as api.DuckDBValue[];
  return { rowCount, columnCount: columns.length, column };
}
