import type { SchemaElement } from 'hyparquet';
import { sumOf } from '../../collections/lists.js';
import type { Attribute } from '../../plan/expression.js';
import type { ColumnBounds } from '../../plan/source.js';
import { OutputFile } from '../output-file.js';
import { RowBuffer } from '../vectors/buffers.js';
import type { Heap } from '../vectors/memory.js';
import { type Batch, slice, storageOf, widthOf } from '../vectors/vector.js';
import { ChunkWriter } from './chunk-writer.js';
import { type Footer, MAGIC, type WrittenChunk, writeFooter } from './footer-writer.js';
import { columnBounds, mergeStatistics, type Statistics } from './statistics.js';
import { schemaElement } from './stored-types.js';

/** The defaults suit a scratch file. */
export interface FileOptions extends Partial<Pick<Footer, 'sortedBy' | 'metadata'>> {
  /** By default `f0`, `f1`, .... */
  readonly names?: readonly string[];
  readonly isCompressed?: boolean;
  /** The most that a row group may take in memory. */
  readonly groupBytes?: number;
}

/** Enough to pay for a dictionary of some thousands of values. */
const GROUP_ROWS = 2 ** 18;
const SCRATCH_GROUP_BYTES = 2 ** 22;

/** What a row takes in memory, without the bytes of its strings. */
export const cellBytesOf = (columns: readonly Attribute[]): number =>
  sumOf(columns, ({ type }) => widthOf(storageOf(type)) + 1);

/** Writes a Parquet file, with statistics and page indexes. */
export class FileWriter {
  rows = 0;
  readonly #columns: readonly Attribute[];
  readonly #options: FileOptions;
  readonly #schema: readonly SchemaElement[];
  readonly #groupBytes: number;
  readonly #groupRows: number;
  readonly #buffer: RowBuffer;
  readonly #file: OutputFile;
  readonly #chunks: ChunkWriter;
  readonly #rowGroups: WrittenChunk[][] = [];

  constructor(path: string, columns: readonly Attribute[], heap: Heap, options: FileOptions = {}) {
    this.#columns = columns;
    this.#options = options;
    this.#schema = columns.map(({ type }, i) => schemaElement(options.names?.[i] ?? `f${i}`, type));
    this.#groupBytes = options.groupBytes ?? SCRATCH_GROUP_BYTES;
    this.#groupRows = Math.min(GROUP_ROWS, Math.ceil(this.#groupBytes / cellBytesOf(columns)));
    this.#buffer = new RowBuffer(heap, columns);
    this.#buffer.reserve(this.#groupRows);
    this.#file = new OutputFile(path, heap);
    this.#chunks = new ChunkWriter(this.#file, heap, options.isCompressed ?? false);
    this.#file.write(MAGIC);
  }

  /** Of the row groups that are complete. */
  get bytes(): number {
    return this.#file.size;
  }

  append(batch: Batch): void {
    for (let from = 0; from < batch.count; ) {
      const to = Math.min(batch.count, from + this.#groupRows - this.#buffer.count);
      this.#buffer.append(slice(batch, from, to));
      if (this.#buffer.count === this.#groupRows || this.#buffer.bytes >= this.#groupBytes) this.#flush();
      from = to;
    }
    this.rows += batch.count;
  }

  finish(): void {
    const { sortedBy = [], metadata = {} } = this.#options;
    this.#flush();
    writeFooter(this.#file, { schema: this.#schema, rowGroups: this.#rowGroups, sortedBy, metadata });
    this.#file.flush();
    this.#buffer.free();
    this.#chunks.free();
    this.close();
  }

  /** For each column of a finished file. */
  bounds(): ColumnBounds[] {
    return this.#columns.map(({ type }, i) => {
      const statistics = this.#rowGroups.map((chunks) => (chunks[i] as WrittenChunk).statistics);
      return columnBounds(statistics.reduce<Statistics>(mergeStatistics, { nulls: 0 }), type);
    });
  }

  close(): void {
    this.#file.close();
  }

  #flush(): void {
    const { count } = this.#buffer;
    if (count === 0) return;
    this.#rowGroups.push(
      this.#columns.map((column, i) =>
        this.#chunks.write(this.#buffer.column(column), count, this.#schema[i] as SchemaElement, column.type),
      ),
    );
    this.#buffer.clear();
  }
}
