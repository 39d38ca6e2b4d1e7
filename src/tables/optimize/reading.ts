import { retryingOn } from '../../errors/retry.js';
import { Declined } from '../../kernel/faults.js';
import type { ColumnSource, Read, Source } from '../../plan/source.js';
import { MB } from '../../text/bytes.js';
import { readParquet, scanColumns } from '../files/index.js';
import type { RowPart } from '../row-source.js';
import type { StagedFile, TableEnvironment, TableFile } from '../table.js';
import type { WriteOptions } from '../write/index.js';
import { runSink } from '../write/kernel.js';
import { packInOrder } from './compaction.js';
import { isStaged, type Limits, type Piece } from './piece.js';

/** Where pieces come from, and how new ones are written. */
export interface Workshop {
  /** Absent when every piece is staged. */
  readonly source: Source | undefined;
  readonly options: WriteOptions;
  readonly environment: TableEnvironment;
}

/** How much one statement reads when a whole table is gone through. */
export const BATCH: Limits = { bytes: 1024 * MB, rows: Infinity, inputs: 2000 };

const KERNEL_BATCH: Limits = { bytes: 128 * MB, rows: Infinity, inputs: 48 };

const ATTEMPTS = 3;

async function readStaged(files: readonly StagedFile[], { options, environment }: Workshop): Promise<Read> {
  const { schema, layout, stagingFolder } = options;
  return readParquet(
    await environment.storageFor(stagingFolder),
    files.map((file) => ({ ...file, path: file.localPath, stamp: '' })),
    scanColumns(
      schema.map((field) => field.name),
      schema,
      layout.partitionBy,
    ),
  );
}

/** Makes all the columns of some pieces ready: the staged ones, and then the table's own. */
function withReads<T>(pieces: readonly Piece[], workshop: Workshop, work: (reads: Read[]) => Promise<T>): Promise<T> {
  const { source, options } = workshop;
  const files = pieces.map((piece) => piece.file);
  const staged = files.filter(isStaged);
  const held = files.filter((file) => !isStaged(file)) as TableFile[];
  const columns = options.schema.map((field) => field.name);
  return retryingOn('FILE_NOT_FOUND', ATTEMPTS, async (relocate) => {
    const reads: Read[] = [];
    try {
      if (staged.length > 0) reads.push(await readStaged(staged, workshop));
      if (source && held.length > 0) reads.push(await source.read(held, { columns, signal: options.signal, relocate }));
      return await work(reads);
    } finally {
      await Promise.all(reads.map((read) => read.release()));
    }
  });
}

export function rowsOf(pieces: readonly Piece[], workshop: Workshop): RowPart {
  return {
    use: (work) =>
      withReads(pieces, workshop, (reads) =>
        work(reads.map(({ sql }) => `SELECT * FROM (${sql})`).join(' UNION ALL ')),
      ),
  };
}

/** The same, which the kernel may read for itself. If `areSorted`, each piece is in the order of the files to be written. */
export function fedRowsOf(pieces: readonly Piece[], workshop: Workshop, areSorted = false): RowPart {
  const { options, environment } = workshop;
  return {
    ...rowsOf(pieces, workshop),
    feed: (sink, signal) =>
      withReads(pieces, workshop, (reads) => {
        const inputs = reads.flatMap(({ parquet }) => parquet ?? []);
        const sources = new Set(inputs.map(({ columns }) => JSON.stringify(columns.map(sourceOf))));
        if (inputs.length < reads.length || sources.size !== 1) throw new Declined('the files are not read alike');
        const files = inputs.flatMap((input) => input.files.map((file) => ({ ...file, sorted: areSorted })));
        const input = { columns: inputs[0]?.columns ?? [], files };
        return runSink(sink, { schema: options.schema, input }, environment, signal);
      }),
  };
}

const sourceOf = (column: ColumnSource): unknown =>
  column.kind === 'stored' ? [column.name, column.fieldId] : column.depth;

/** Cuts pieces, in order, into parts for the kernel's workers, which hold all of a part's files open. */
export function splitRowsOf(pieces: readonly Piece[], workshop: Workshop): RowPart[] {
  return packInOrder(pieces, KERNEL_BATCH).map((batch) => fedRowsOf(batch, workshop));
}
