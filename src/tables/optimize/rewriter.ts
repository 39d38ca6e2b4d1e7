import { rm } from 'node:fs/promises';
import type { RunOptions } from '../../duckdb/database.js';
import { sideBySide } from '../../duckdb/side-by-side.js';
import { UnshuffleError } from '../../errors/error.js';
import { folderOf } from '../../storage/index.js';
import { pathListSql } from '../files/scan.js';
import { groupsBy } from '../partition-groups.js';
import type { RowSource } from '../row-source.js';
import type { StagedFile } from '../table.js';
import { type CopiedFile, copyToParquet, rowGroupBytes } from '../write/copy.js';
import { nameFiles } from '../write/data-files.js';
import { FileBudget } from '../write/groups.js';
import { writeFiles } from '../write/index.js';
import { describeJob, type Job } from '../write/job.js';
import { place } from '../write/placement.js';
import { copyOfGroup } from '../write/write-slice.js';
import { cubeTags } from './clustering.js';
import { packInOrder } from './compaction.js';
import { locateOnCurve } from './curve-sql.js';
import { isStaged, type Limits, type Piece, type Rewrite, type Rewriter, total } from './piece.js';
import { BATCH, rowsOf, type Workshop } from './reading.js';

/** Rows, and the order that they should have in files. When they make several files, a column `part` says which. */
interface Arranged {
  readonly sql: string;
  readonly order: readonly string[];
}

const MEMORY_PER_STORED_BYTE = 4;
/** Scattering unsorted rows over more files than this makes too many fragments. */
const MOST_SCATTERED_FILES = 64;
const UNEVENNESS_ALLOWED = 1.25;

export function pieceOf(file: StagedFile, keepsFolder: boolean): Piece {
  return { ...file, folder: keepsFolder ? folderOf(file.path) : undefined, file };
}

/** Checks that no row was lost or repeated, and frees the space of inputs that were themselves only staged. */
async function replace(inputs: readonly Piece[], outputs: Piece[]): Promise<Piece[]> {
  const [before, after] = [total(inputs, 'rows'), total(outputs, 'rows')];
  if (before !== after) {
    throw new UnshuffleError(
      'ROW_COUNT_MISMATCH',
      `Files that should hold ${before} rows gave ${after}, so nothing was changed. Check that no other program is rewriting them.`,
    );
  }
  for (const { file } of inputs) if (isStaged(file)) await rm(file.localPath);
  return outputs;
}

/** Writes new files into the staging folder. */
export class FileRewriter implements Rewriter {
  readonly #workshop: Workshop;
  readonly #limits: Limits;
  readonly #job: Job;
  readonly #rows: RowSource;

  constructor(workshop: Workshop, limits: Limits) {
    const { options, environment } = workshop;
    this.#workshop = workshop;
    this.#limits = limits;
    this.#rows = { schema: options.schema, parts: [], ordered: false, estimatedBytes: 0, locationsRead: [] };
    this.#job = describeJob({ ...this.#rows, ordered: true }, options, environment);
  }

  async spread(pieces: readonly Piece[]): Promise<Piece[]> {
    const { options, environment } = this.#workshop;
    const parts = packInOrder(pieces, BATCH).map((batch) => rowsOf(batch, this.#workshop));
    const files = await writeFiles(
      { ...this.#rows, parts, estimatedBytes: total(pieces, 'bytes') * MEMORY_PER_STORED_BYTE },
      { ...options, targetFileBytes: this.#limits.bytes },
      environment,
    );
    return replace(
      pieces,
      files.map((file) => pieceOf(file, options.format === 'parquet')),
    );
  }

  /** Rewrites that make one file run side by side. One that makes several has the cores to itself. */
  async rewrite(rewrites: readonly Rewrite[]): Promise<Piece[][]> {
    const { signal, onProgress, activity = 'optimizing' } = this.#job;
    new FileBudget(this.#job).spend(Math.max(...new Set(rewrites.map(({ outputs }) => outputs))));
    const made = new Map<Rewrite, Piece[]>();
    const bytes = rewrites.reduce((sum, { inputs }) => sum + total(inputs, 'bytes'), 0);
    let done = 0;
    const work = async (rewrite: Rewrite, run: RunOptions): Promise<void> => {
      made.set(rewrite, await this.#rewriteOne(rewrite, run));
      done += total(rewrite.inputs, 'bytes');
      onProgress?.({ activity, fraction: done / bytes });
    };
    await this.#sideBySide(
      rewrites.filter(({ outputs }) => outputs === 1),
      signal,
      work,
    );
    for (const rewrite of rewrites) if (rewrite.outputs > 1) await work(rewrite, { signal });
    return rewrites.map((rewrite) => made.get(rewrite) ?? []);
  }

  #sideBySide<T, R>(
    steps: readonly T[],
    signal: AbortSignal | undefined,
    work: (step: T, run: RunOptions) => Promise<R>,
  ) {
    const mode = steps.length > 1 ? 'task' : 'whole';
    const width = this.#job.environment.database.lanes;
    return sideBySide(steps, { width, signal }, (step, stop) => work(step, { mode, signal: stop }));
  }

  async #rewriteOne(rewrite: Rewrite, run: RunOptions): Promise<Piece[]> {
    const { inputs, outputs, clustering } = rewrite;
    const [{ folder, partition, bucket }] = inputs;
    const usual = place({ partition, bucket }, this.#job);
    const placement = folder === undefined ? usual : { ...usual, folder: folder && `${folder}/` };
    const write = ({ sql, order }: Arranged, step: RunOptions): Promise<CopiedFile[]> =>
      copyToParquet(copyOfGroup(`(${sql})`, order, this.#job, placement.footer), this.#job.environment.database, step);
    const copied = await rowsOf(inputs, this.#workshop).use(async (input) => {
      const arranged = await this.#arrange(input, rewrite, run);
      return outputs === 1 ? write(arranged, run) : this.#byPart(arranged, run, write);
    });
    const placed = copied.filter(({ rows }) => rows > 0).map((file) => ({ ...file, placement }));
    const tags = clustering && cubeTags(clustering);
    return replace(
      inputs,
      nameFiles(placed, this.#job).map((file) => pieceOf({ ...file, tags }, folder !== undefined)),
    );
  }

  async #arrange(input: string, { inputs, outputs, clustering }: Rewrite, run: RunOptions): Promise<Arranged> {
    const { sortColumns, dataColumns, environment } = this.#job;
    const rows = total(inputs, 'rows');
    const inEqualParts = (sql: string, order: readonly string[]): Arranged => {
      if (outputs === 1) return { sql, order };
      const number = `row_number() OVER (${order.length > 0 ? `ORDER BY ${order.join(', ')}` : ''})`;
      const numbered = `SELECT ${dataColumns.map((column) => column.sql).join(', ')}, ${number} AS n FROM (${sql}) AS input`;
      return { sql: `SELECT *, (n - 1) * ${outputs} // ${rows} AS part FROM (${numbered})`, order: ['input.n'] };
    };
    const columns = clustering?.columns.flatMap((name) => dataColumns.filter((column) => column.name === name));
    const ascending = (columns ?? sortColumns).map(({ sql }) => `input.${sql} NULLS FIRST`);
    // Either curve through one dimension is a plain sort.
    if (!clustering || !columns || columns.length === 1) return inEqualParts(input, ascending);

    const exact = outputs > MOST_SCATTERED_FILES || (rows / outputs) * 2 > this.#limits.rows;
    const goal = { curve: clustering.curve, columns, rows, files: outputs, exact };
    const { sql, fullest } = await locateOnCurve(input, goal, environment.database, run);
    const order = ['input.position'];
    return exact || fullest * outputs > UNEVENNESS_ALLOWED ? inEqualParts(sql, order) : { sql, order };
  }

  /** Scatters the rows over scratch files by `part`, and then sorts and writes each part as a task. */
  async #byPart(
    { sql, order }: Arranged,
    run: RunOptions,
    write: (part: Arranged, run: RunOptions) => Promise<CopiedFile[]>,
  ): Promise<CopiedFile[]> {
    const { database } = this.#job.environment;
    const scratch = database.scratch.folder();
    try {
      const options = [
        'COMPRESSION uncompressed',
        'WRITE_BLOOM_FILTER false',
        `ROW_GROUP_SIZE_BYTES ${Math.ceil(rowGroupBytes(database) / 4)}`,
      ];
      const fragments = await copyToParquet(
        { select: sql, under: scratch.path, splitBy: ['part'], options },
        database,
        run,
      );
      const parts = groupsBy(fragments, ({ keys }) => String(keys));
      const written = await this.#sideBySide(parts, run.signal, (part, step) => {
        const paths = pathListSql(part.map((fragment) => fragment.localPath));
        return write({ sql: `FROM read_parquet(${paths}, hive_partitioning=false)`, order }, step);
      });
      return written.flat();
    } finally {
      await scratch.remove();
    }
  }
}
