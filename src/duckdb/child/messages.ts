import * as api from '@duckdb/node-api';
import type { Chunk } from '../chunk.js';
import type { Mode } from '../runner.js';

/** A message keeps no classes, so each of DuckDB's values travels with the name of its own. */
type Packed = unknown;

export type PackedChunk = readonly (readonly Packed[])[];

export interface Start {
  readonly sql: string;
  readonly isStreamed: boolean;
  readonly isWatched: boolean;
  readonly mode: Mode | undefined;
  readonly unordered: boolean | undefined;
  readonly given: { readonly types: readonly string[]; readonly chunks: readonly PackedChunk[] } | undefined;
}

/** Each gets one reply. With neither `start` nor `stop`, it asks for a stream's next chunk. */
export interface Request {
  readonly id: number;
  readonly statement: number;
  readonly start?: Start;
  readonly stop?: boolean;
}

export interface Reply {
  readonly id: number;
  /** A stream ends with none. */
  readonly chunks: readonly PackedChunk[];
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

export function packChunk(chunk: Chunk): PackedChunk {
  return Array.from({ length: chunk.columnCount }, (_, index) => chunk.column(index).map(pack));
}

export function unpackChunk(columns: PackedChunk): Chunk {
  const column = (index: number) => unpack(columns[index]) as api.DuckDBValue[];
  return { rowCount: columns[0]?.length ?? 0, columnCount: columns.length, column };
}
