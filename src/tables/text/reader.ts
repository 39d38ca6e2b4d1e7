import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Database } from '../../duckdb/database.js';
import { quotePath } from '../../duckdb/sql-text.js';
import type { Schema } from '../../values/types.js';
import { groupsBy } from '../partition-groups.js';
import type { LocalFile } from './content.js';
import type { TextOptions } from './options.js';

export interface Request {
  readonly options: TextOptions;
  /** The columns that the user gave for the files, without the partition columns. */
  readonly declared: Schema | undefined;
  /** Anything but `fail` has malformed rows found and counted. */
  readonly onMalformed: 'fail' | 'drop' | 'keep';
  /** Also reads people's other spellings of a declared type, such as 1,234.50. Their SQL is slow to plan. */
  readonly isLenient: boolean;
  readonly database: Database;
  readonly signal: AbortSignal | undefined;
}

/** How DuckDB reads one file. */
export interface Scan {
  /** A SELECT from a list of files, which also selects `file`. Files whose SELECTs are equal are read together. */
  select(paths: string, file: string): string;
  /** Text for DuckDB to read in the file's place. */
  copy?: (() => AsyncIterable<string>) | undefined;
}

export type ScanOf = (file: LocalFile) => Scan | undefined;

export interface Malformed {
  /** SQL for whether a row is one. Its text is `raw`, if such rows are kept. */
  readonly test: string;
  /** By the location of each file that has any. */
  readonly counts: ReadonlyMap<string, number>;
}

/** What a pass over some files found out. All their values are known to fit, but for those of `malformed` rows. */
export interface Reader {
  readonly malformed?: Malformed | undefined;
  readonly columns: readonly (Schema[number] & { readonly sql: string })[];
  /** Undefined for a file that is empty. */
  readonly scanOf: ScanOf;
}

export interface Rows {
  /** Files' rows, each with its file's position as `file`. Undefined if all are empty. */
  sql(only?: LocalFile): string | undefined;
  /** The file that one of DuckDB's messages is about. */
  fileNamedIn(message: string): LocalFile | undefined;
  release(): Promise<void>;
}

export async function openRows(files: readonly LocalFile[], scanOf: ScanOf, database: Database): Promise<Rows> {
  const inputs = files.flatMap((file, index) => {
    const scan = scanOf(file);
    return scan ? [{ file, index, scan, path: file.path, gzip: file.gzip && !scan.copy }] : [];
  });
  const folder = inputs.some(({ scan }) => scan.copy) ? database.scratch.folder() : undefined;
  const release = async (): Promise<void> => folder?.remove();
  try {
    for (const input of inputs) {
      if (!folder || !input.scan.copy) continue;
      input.path = join(folder.path, `${input.index}.txt`);
      await pipeline(input.scan.copy(), createWriteStream(input.path));
    }
  } catch (error) {
    await release();
    throw error;
  }
  const sql = (only?: LocalFile): string | undefined => {
    const wanted = inputs.filter(({ file }) => file === (only ?? file));
    const selects = groupsBy(wanted, ({ scan, gzip }) => scan.select('', String(gzip))).map((group) => {
      const [{ scan, gzip }] = group;
      const paths = `[${group.map(({ path }) => quotePath(path)).join(', ')}]`;
      return scan.select(
        `${paths}, hive_partitioning=false, compression='${gzip ? 'gzip' : 'uncompressed'}'`,
        `[${group.map(({ index }) => index).join(', ')}][file_index::BIGINT + 1] AS file`,
      );
    });
    return selects.join(' UNION ALL ') || undefined;
  };
  const fileNamedIn = (message: string): LocalFile | undefined =>
    inputs.find(({ path }) => message.includes(`"${path}"`) || message.includes(`file = ${path}\n`))?.file;
  return { sql, fileNamedIn, release };
}
