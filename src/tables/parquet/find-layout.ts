import { UnshuffleError } from '../../errors/error.js';
import { hashSql } from '../../hashing/index.js';
import type { Bucketing } from '../../plan/layout.js';
import { nameOf } from '../../storage/paths.js';
import { type Field, isNested } from '../../values/types.js';
import { readParquet, scanColumns, whyUnreadable } from '../files/index.js';
import { bucketOfFileName } from '../layout/names.js';
import type { ListedFile } from './listed-file.js';
import type { Snapshot } from './snapshot.js';
import { areSorted, bucketsOfRows } from './verify.js';

const SAMPLE_FILES = 16;
const SAMPLE_ROWS_PER_FILE = 256;
const MAX_KEY_COLUMNS = 3;
const MAX_CANDIDATES = 20_000;
const CANDIDATES_PER_STATEMENT = 200;
const MAX_BUCKETS = 100_000;

type Guess = { readonly columns?: readonly string[] | undefined; readonly count?: number | undefined };

export function cannotAdopt(location: string, reason: string): UnshuffleError {
  return new UnshuffleError(
    'CANNOT_ADOPT',
    `Cannot confirm the bucketing of ${location}. ${reason} The folder is unchanged, and can still be read without buckets as parquet.\`${location}\`.`,
  );
}

const idOf = (file: ListedFile): number | undefined => bucketOfFileName(nameOf(file.path));

/** Spark pads the id to five digits. DuckDB's `data_0.parquet` only looks like one. */
export function hasBucketIds(files: readonly ListedFile[]): boolean {
  return files.some((file) => /_\d{5,}\.[^/]*$/.test(file.path));
}

/**
 * A row of bucket b has `hash - b` divisible by the count. So the count divides the greatest common divisor of that
 * over all rows, which for the wrong columns soon falls to 1. Undefined for files that claim no buckets.
 */
export async function findBucketing(
  snapshot: Snapshot,
  files: readonly ListedFile[],
  guess: Guess,
  signal?: AbortSignal,
): Promise<Bucketing | undefined> {
  const { location } = snapshot.tableFolder;
  if (guess.columns && guess.count) return { columns: guess.columns, count: guess.count };
  if (!guess.columns && !guess.count && !hasBucketIds(files)) return undefined;
  const unnamed = files.find((file) => idOf(file) === undefined);
  if (unnamed) throw cannotAdopt(location, `${unnamed.path} has no bucket id in its name.`);
  const highest = files.reduce((most, file) => Math.max(most, idOf(file) ?? 0), 0);
  const { definition } = snapshot.version;
  const scans = files.map((file) => file.forScan());

  for (const candidates of guess.columns ? [[guess.columns]] : keyLists(storedColumns(snapshot, files))) {
    const divisors = await sampleDivisors(snapshot, files, candidates, signal);
    const fitting: Bucketing[] = [];
    for (const [index, columns] of candidates.entries()) {
      for (const count of countsDividing(divisors[index] ?? 1, highest, guess.count)) {
        const layout = { ...definition.layout, bucketing: { columns, count } };
        const buckets = await bucketsOfRows(snapshot.tableFolder, scans, { ...definition, layout }, signal);
        if (files.every((file, position) => buckets[position] === idOf(file))) fitting.push(layout.bucketing);
        if (fitting.length > 1)
          throw cannotAdopt(
            location,
            `Its rows fit both ${fitting.map(describe).join(' and ')}. Say which with --bucket-by and --buckets.`,
          );
      }
    }
    if (fitting[0]) return fitting[0];
  }
  const tried = guess.columns ? `by ${guess.columns.join(', ')}` : `by any list of up to ${MAX_KEY_COLUMNS} columns`;
  throw cannotAdopt(
    location,
    `Its rows do not hash, ${tried}, to the buckets that the files are named for. It may use Hive's hash or mix bucket counts; if you know the keys, give --bucket-by.`,
  );
}

const describe = ({ columns, count }: Bucketing): string => `${count} buckets by ${columns.join(', ')}`;

function storedColumns({ version, partitioning }: Snapshot, files: readonly ListedFile[]): string[] {
  const isReadable = ({ name }: Field): boolean => !files.some(({ footer }) => footer && whyUnreadable(footer, name));
  const usable = (field: Field): boolean =>
    !partitioning.fields.includes(field) && !isNested(field.type) && isReadable(field);
  return version.definition.schema.filter(usable).map((field) => field.name);
}

/** All ordered lists of one column, then of two, and so on, while they are few enough to try. */
function* keyLists(columns: readonly string[]): Generator<(readonly string[])[]> {
  let lists: string[][] = [[]];
  for (let size = 1; size <= MAX_KEY_COLUMNS && lists.length * columns.length <= MAX_CANDIDATES; size++) {
    lists = lists.flatMap((list) =>
      columns.filter((column) => !list.includes(column)).map((column) => [...list, column]),
    );
    yield lists;
  }
}

/** The counts that are possible, given the highest id. */
function countsDividing(divisor: number, highest: number, given: number | undefined): number[] {
  if (given) return divisor % given === 0 && given > highest ? [given] : [];
  const counts: number[] = [];
  for (let count = Math.max(2, highest + 1); count <= Math.min(MAX_BUCKETS, divisor); count++) {
    if (divisor % count === 0) counts.push(count);
  }
  return counts;
}

async function sampleDivisors(
  { tableFolder, version }: Snapshot,
  files: readonly ListedFile[],
  candidates: readonly (readonly string[])[],
  signal: AbortSignal | undefined,
): Promise<number[]> {
  const { schema, layout } = version.definition;
  const sample = files.filter((_, index) => index % Math.ceil(files.length / SAMPLE_FILES) === 0);
  const divisors: number[] = [];
  for (let start = 0; start < candidates.length; start += CANDIDATES_PER_STATEMENT) {
    const batch = candidates.slice(start, start + CANDIDATES_PER_STATEMENT);
    const names = [...new Set(batch.flat())];
    const columns = scanColumns(names, schema, layout.partitionBy);
    const keys = new Map(columns.map(({ type }, index) => [names[index], { sql: `f${index}`, type }]));
    const id = `[${sample.map(idOf).join(', ')}][file_index + 1]`;
    const offsets = batch.map((list) => `${hashSql(list.flatMap((name) => keys.get(name) ?? []))}::BIGINT - id`);
    const read = await readParquet(
      tableFolder.storage,
      sample.map((file) => file.forScan()),
      columns,
      { fileIndexes: true, rowNumbers: true, signal },
    );
    const sql = `SELECT ${offsets.map((offset) => `list_reduce(list(abs(${offset})), lambda a, b: gcd(a, b))`).join(', ')}
      FROM (SELECT *, ${id} AS id FROM (${read.sql}) WHERE row_number < ${SAMPLE_ROWS_PER_FILE})`;
    const [row = []] = await tableFolder.environment.database.query(sql, { signal }).finally(read.release);
    divisors.push(...row.map(Number));
  }
  return divisors;
}

/** The bucket columns if every file is sorted by them. Any other order is recorded only if the user names it. */
export async function findSortOrder(
  { tableFolder, version }: Snapshot,
  files: readonly ListedFile[],
  { columns }: Bucketing,
  signal?: AbortSignal,
): Promise<readonly string[]> {
  const layout = { ...version.definition.layout, sortBy: columns };
  const sorted = await areSorted(
    tableFolder,
    files.map((file) => file.forScan()),
    { ...version.definition, layout },
    signal,
  );
  return sorted.every(Boolean) ? columns : [];
}
