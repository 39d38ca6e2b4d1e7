import { rm } from 'node:fs/promises';
import { sumOf } from '../../collections/lists.js';
import type { RunOptions } from '../../duckdb/database.js';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { folderOf } from '../../storage/index.js';
import { tableFormat } from '../formats.js';
import type { RowSource } from '../row-source.js';
import type { StagedFile } from '../table.js';
import { nameFiles } from '../write/data-files.js';
import { FileBudget } from '../write/groups.js';
import { writeFiles } from '../write/index.js';
import { describeJob, type Job } from '../write/job.js';
import { place } from '../write/placement.js';
import { cubeTags } from './clustering.js';
import { packInOrder } from './compaction.js';
import { inLanes, writeRewrite } from './group-writer.js';
import { isStaged, type Limits, type Piece, type Rewrite, type Rewriter, total } from './piece.js';
import { BATCH, rowsOf, type Workshop } from './reading.js';

const MEMORY_PER_STORED_BYTE = 4;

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
    this.#rows = { schema: options.schema, parts: [], ordered: false, estimatedBytes: 0, sources: [] };
    this.#job = describeJob(this.#rows, options, environment);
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
      files.map((file) => pieceOf(file, tableFormat(options.format).isPlainFolder)),
    );
  }

  /** Rewrites that make one file run side by side. One that makes several has the cores to itself. */
  async rewrite(rewrites: readonly Rewrite[]): Promise<Piece[][]> {
    const { signal, onProgress, activity = 'optimizing' } = this.#job;
    new FileBudget(this.#job).spend(sumOf(rewrites, ({ outputs }) => outputs - 1));
    const made = new Map<Rewrite, Piece[]>();
    const bytes = sumOf(rewrites, ({ inputs }) => total(inputs, 'bytes'));
    let done = 0;
    const finish = async (job: Job): Promise<void> => {
      const work = async (rewrite: Rewrite, run: RunOptions): Promise<void> => {
        made.set(rewrite, await this.#rewriteOne(rewrite, job, run));
        done += total(rewrite.inputs, 'bytes');
        onProgress?.({ activity, fraction: done / bytes });
      };
      const left = rewrites.filter((rewrite) => !made.has(rewrite));
      await inLanes(
        left.filter(({ outputs }) => outputs === 1),
        job,
        { signal },
        work,
      );
      for (const rewrite of left) if (rewrite.outputs > 1) await work(rewrite, { signal });
    };
    // How wide rows are is not known beforehand, so the quick way is tried first.
    await finish(this.#job).catch((error) => {
      if (!hasCode(error, 'OUT_OF_MEMORY')) throw error;
      return finish({ ...this.#job, lowMemory: true });
    });
    return rewrites.map((rewrite) => made.get(rewrite) ?? []);
  }

  async #rewriteOne(rewrite: Rewrite, job: Job, run: RunOptions): Promise<Piece[]> {
    const { inputs, clustering } = rewrite;
    const [{ folder, partition, bucket }] = inputs;
    const usual = place({ partition, bucket }, job);
    const placement = folder === undefined ? usual : { ...usual, folder: folder && `${folder}/` };
    const written = await rowsOf(inputs, this.#workshop).use((input) =>
      writeRewrite(input, { ...rewrite, placement, limits: this.#limits, job, run }),
    );
    const tags = clustering && cubeTags(clustering);
    const files = nameFiles(
      written.filter(({ rows }) => rows > 0),
      job,
    );
    return replace(
      inputs,
      files.map((file) => pieceOf({ ...file, tags }, folder !== undefined)),
    );
  }
}
