import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { DuckDBMapValue, DuckDBValue } from '@duckdb/node-api';
import type { Database, RunOptions } from '../../../duckdb/database.js';
import { quoteText } from '../../../duckdb/sql-text.js';
import { MB } from '../../../text/bytes.js';

export interface Copy {
  readonly select: string;
  /** The files go in a new folder inside this one. */
  readonly under: string;
  /** Integer columns that choose a row's file, and are not stored. */
  readonly splitBy: readonly string[];
  readonly options: readonly string[];
  /** DuckDB's settings, for this statement alone. */
  readonly settings?: Readonly<Record<string, number>> | undefined;
}

export interface CopiedFile {
  readonly localPath: string;
  readonly rows: number;
  readonly bytes: number;
  /** Its values of `splitBy`. */
  readonly keys: readonly number[];
  /** DuckDB's statistics, by quoted column name. */
  readonly statistics: DuckDBValue;
}

/** So few that any limit on open files allows them. */
export const FEW_OPEN_FILES = 8;

export function entriesOf(map: DuckDBValue | undefined): Map<DuckDBValue, DuckDBValue> {
  return new Map((map as DuckDBMapValue | null | undefined)?.entries.map(({ key, value }) => [key, value]));
}

/** Row groups are buffered whole, several for each thread, so wide rows must end them early. */
export function rowGroupBytes({ memory, threads }: Database): number {
  return Math.min(64 * MB, Math.ceil(memory / threads / 16));
}

/** Runs one COPY to Parquet, and gives its files in the order of their keys and then of their rows. */
export async function copyToParquet(copy: Copy, database: Database, run: RunOptions): Promise<CopiedFile[]> {
  const { select, splitBy, settings = {} } = copy;
  const target = join(await mkdtemp(join(copy.under, 'copy-')), 'rows');
  const split = splitBy.length > 0 ? [`PARTITION_BY (${splitBy.join(', ')})`] : [];
  const options = ['FORMAT parquet', 'RETURN_STATS', ...split, ...copy.options];
  const sets = splitBy.length > 0 ? Object.entries(settings).map(([name, value]) => `SET ${name}=${value};`) : [];
  const written = await database.query(
    `${sets.join('')}COPY (${select}) TO ${quoteText(target)} (${options.join(', ')})`,
    run,
  );
  const files = written.map(([path, rows, bytes, , statistics = null, keys]) => ({
    localPath: String(path),
    rows: Number(rows),
    bytes: Number(bytes),
    keys: splitBy.map((name) => Number(entriesOf(keys).get(name))),
    statistics,
  }));
  const order = ({ keys, localPath }: CopiedFile): number[] => [
    ...keys,
    Number(/(\d+)\.parquet$/.exec(localPath)?.[1] ?? 0),
  ];
  const ordered = files.map((file) => ({ file, order: order(file) }));
  ordered.sort((a, b) => a.order.reduce((verdict, key, index) => verdict || key - (b.order[index] ?? 0), 0));
  return ordered.map(({ file }) => file);
}
