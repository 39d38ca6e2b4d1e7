import { rm } from 'node:fs/promises';
import { sumOf } from '../../collections/lists.js';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import { folderOf } from '../../storage/index.js';
import { tableFormat } from '../formats.js';
import type { RowSource } from '../row-source.js';
import type { StagedFile } from '../table.js';
import { FileBudget } from '../write/file-budget.js';
import { nameFiles } from '../write/file-names.js';
import { writeFiles } from '../write/index.js';
import { describeJob, type Job } from '../write/job.js';
import { place } from '../write/placement.js';
import { cubeTags } from './clustering.js';
import { packInOrder } from './compaction.js';
import { writeRewrite } from './group-writer.js';
import { isStaged, type Limits, type Piece, type Rewrite, type Rewriter, total } from './piece.js';
import { BATCH, rowsOf, splitRowsOf, type Workshop } from './reading.js';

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
    this.#rows = {
      schema: options.schema,
      parts: [],
      ordered: false,
      estimatedBytes: 0,
      estimatedRows: 0,
      sources: [],
    };
    this.#job = describeJob(this.#rows, options, environment);
  }

  async spread(pieces: readonly Piece[]): Promise<Piece[]> {
    const { options, environment } = this.#workshop;
    const parts = packInOrder(pieces, BATCH).map((batch) => rowsOf(batch, this.#workshop));
    const files = await writeFiles(
      {
        ...this.#rows,
        parts,
        split: () => splitRowsOf(pieces, this.#workshop),
        estimatedBytes: total(pieces, 'bytes') * MEMORY_PER_STORED_BYTE,
        estimatedRows: total(pieces, 'rows'),
      },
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
    const { signal, onProgress, activity = 'optimizing', environment } = this.#job;
    new FileBudget(this.#job).spend(sumOf(rewrites, ({ outputs }) => outputs - 1));
    const made = new Map<Rewrite, Piece[]>();
    const bytes = sumOf(rewrites, ({ inputs }) => total(inputs, 'bytes'));
    // The kernel's workers are worth starting for all the rewrites together.
    const rows = { ...this.#rows, estimatedRows: sumOf(rewrites, ({ inputs }) => total(inputs, 'rows')) };
    let done = 0;
    const finish = async (lowMemory: boolean): Promise<void> => {
      const work = async (rewrite: Rewrite, stop: AbortSignal | undefined, isTask: boolean): Promise<void> => {
        const job = { ...this.#job, rows, lowMemory, isTask, signal: stop, onProgress: undefined };
        made.set(rewrite, await this.#rewriteOne(rewrite, job));
        done += total(rewrite.inputs, 'bytes');
        onProgress?.({ activity, fraction: done / bytes });
      };
      const left = rewrites.filter((rewrite) => !made.has(rewrite));
      const single = left.filter(({ outputs }) => outputs === 1);
      const concurrency = lowMemory ? 1 : environment.database.concurrency;
      await mapConcurrently(single, { concurrency, signal }, (rewrite, stop) => work(rewrite, stop, single.length > 1));
      for (const rewrite of left) if (rewrite.outputs > 1) await work(rewrite, signal, false);
    };
    // How wide rows are is not known beforehand, so the quick way is tried first.
    await finish(false).catch((error) => {
      if (!hasCode(error, 'OUT_OF_MEMORY')) throw error;
      return finish(true);
    });
    return rewrites.map((rewrite) => made.get(rewrite) ?? []);
  }

  async #rewriteOne(rewrite: Rewrite, job: Job): Promise<Piece[]> {
    const { inputs, clustering } = rewrite;
    const [{ folder, partition, bucket }] = inputs;
    const usual = place({ partition, bucket }, job);
    const placement = folder === undefined ? usual : { ...usual, folder: folder && `${folder}/` };
    const files = nameFiles(await writeRewrite(rewrite, this.#limits, this.#workshop, { ...job, placement }), job);
    const tags = clustering && cubeTags(clustering);
    return replace(
      inputs,
      files.map((file) => pieceOf({ ...file, tags }, folder !== undefined)),
    );
  }
}
