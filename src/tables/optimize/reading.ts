import { retryingOn } from '../../errors/retry.js';
import type { Read, Source } from '../../plan/source.js';
import { MB } from '../../text/bytes.js';
import { readParquet, scanColumns } from '../files/index.js';
import type { RowPart } from '../row-source.js';
import type { StagedFile, TableEnvironment, TableFile } from '../table.js';
import type { WriteOptions } from '../write/index.js';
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

/** All the columns of some pieces: the staged ones, and then the table's own. */
export function rowsOf(pieces: readonly Piece[], workshop: Workshop): RowPart {
  const { source, options } = workshop;
  const files = pieces.map((piece) => piece.file);
  const staged = files.filter(isStaged);
  const held = files.filter((file) => !isStaged(file)) as TableFile[];
  const columns = options.schema.map((field) => field.name);
  return {
    use: (work) =>
      retryingOn('FILE_NOT_FOUND', ATTEMPTS, async (relocate) => {
        const reads: Read[] = [];
        try {
          if (staged.length > 0) reads.push(await readStaged(staged, workshop));
          if (source && held.length > 0) {
            reads.push(await source.read(held, { columns, signal: options.signal, relocate }));
          }
          return await work(reads.map(({ sql }) => `SELECT * FROM (${sql})`).join(' UNION ALL '));
        } finally {
          await Promise.all(reads.map((read) => read.release()));
        }
      }),
  };
}
