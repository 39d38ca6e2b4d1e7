import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { expect } from 'vitest';
import { sorted } from '../support/rows.js';
import { tempFolder } from '../support/session.js';

export const rowsOf = async (spark, sql) => sorted(await spark.execute(sql));

export const idsOf = async (spark, from) =>
  (await spark.execute(`SELECT id FROM ${from}`)).map(({ id }) => Number(id)).sort((a, b) => a - b);

export const upTo = (end, start = 0) => Array.from({ length: end - start }, (_, index) => start + index);

export const planOf = async (spark, sql) => (await spark.execute(`EXPLAIN ${sql}`))[0].plan;

export const at = (path) => `parquet.\`${path}\``;

/** Runs SQL on plain DuckDB, standing for another program. */
export async function duck(sql) {
  const instance = await DuckDBInstance.create();
  try {
    return (await (await instance.connect()).runAndReadAll(sql)).getRows();
  } finally {
    instance.closeSync();
  }
}

export async function writeParquet(path, select, options = '') {
  mkdirSync(dirname(path), { recursive: true });
  await duck(`COPY (${select}) TO '${path.replaceAll("'", "''")}' (FORMAT parquet ${options})`);
}

/** A folder of files, each from one of DuckDB's queries. */
export async function folderOf(files, options?) {
  const folder = tempFolder();
  for (const [path, select] of Object.entries(files)) await writeParquet(join(folder, path), select, options);
  return folder;
}

/** A fresh copy of one folder of files that other programs wrote. `foreign/make.py` makes those of `arrow`. */
export const sample = (name, archive = 'hard-inputs') => join(unpack(`foreign/${archive}.tar.gz`, tempFolder()), name);

export const failure = (code, ...named) => ({ code, message: expect.stringMatching(named.join('.*')) });

/** Relative paths of a folder's files. */
export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => statSync(join(folder, path)).isFile())
    .sort();

export const dataFilesIn = (folder) => filesIn(folder).filter((path) => path.endsWith('.parquet'));

/** Overwrites a file with garbage, keeping its size and time. */
export function spoil(path) {
  const { size, atime, mtime } = statSync(path);
  writeFileSync(path, Buffer.alloc(size, 'x'));
  utimesSync(path, atime, mtime);
}

/** Unpacks an archive, named from this folder, and gives the destination. */
export function unpack(archive, folder) {
  execFileSync('tar', ['-xzf', fileURLToPath(new URL(archive, import.meta.url)), '-C', folder]);
  return folder;
}

/** Runs statements in a process of their own, which kills itself at the first storage call that matches `dieAt`. */
export async function runProcess(warehouse, statements, dieAt?) {
  const script = fileURLToPath(new URL('writer-process.ts', import.meta.url));
  const job = JSON.stringify({ warehouse, statements, dieAt });
  const child = spawn(process.execPath, ['--import', 'tsx', script, job], { stdio: ['ignore', 'inherit', 'inherit'] });
  const [code, signal] = await once(child, 'exit');
  return signal ?? code;
}

/** What a plan shows when a table's files are not as its log says. */
export const TROUBLE = /Exchange|BUCKETING_BROKEN|FILE_MISSING|LOG_DAMAGED/;
