import type { Attribute } from '../../plan/expression.js';
import type { Context } from '../context.js';
import { FileReader } from '../parquet/file-reader.js';
import { FileWriter } from '../parquet/file-writer.js';
import type { Batch } from '../vectors/vector.js';

/** Rows in a scratch file, which can be read any number of times once they are all there. */
export class Spill {
  count = 0;
  readonly #columns: readonly Attribute[];
  readonly #context: Context;
  readonly #path: string;
  readonly #writer: FileWriter;
  #reader: FileReader | undefined;

  constructor(columns: readonly Attribute[], context: Context) {
    this.#columns = columns;
    this.#context = context;
    this.#path = context.scratchFile();
    this.#writer = new FileWriter(this.#path, columns, context.heap);
    context.atEnd(() => {
      this.#writer.close();
      this.#reader?.close();
    });
  }

  append(batch: Batch): void {
    this.#writer.append(batch);
    this.count += batch.count;
  }

  batches(): Generator<Batch> {
    if (!this.#reader) {
      this.#writer.finish();
      const file = { localPath: this.#path, path: this.#path, partition: [], sorted: false };
      const sources = this.#columns.map((_, i) => ({ kind: 'stored', name: `f${i}` }) as const);
      this.#reader = new FileReader(file, this.#columns, sources);
    }
    return this.#reader.batches(this.#context);
  }
}
