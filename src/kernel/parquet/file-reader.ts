import type { Attribute } from '../../plan/expression.js';
import type { ColumnSource } from '../../plan/source.js';
import type { StringSet } from '../keys/string-set.js';
import type { InputFile, Range } from '../program.js';
import { BATCH_ROWS, type Heap } from '../vectors/memory.js';
import { fromScalars, repeatFirst } from '../vectors/scalars.js';
import { type Batch, nullVector, type Vector } from '../vectors/vector.js';
import { narrow, overlaps, type Rows } from './bounds.js';
import { asPacked, ColumnReader, type Packed } from './column-reader.js';
import { ParquetFile, type StoredColumn } from './file.js';
import { PageReader } from './pages.js';

export interface ReadOptions {
  readonly heap: Heap;
  readonly dictionary: StringSet;
  readonly batchRows?: number | undefined;
  /** Row groups and pages whose bounds miss one of these are skipped. */
  readonly ranges?: readonly Range[] | undefined;
}

/** Each column of a batch can be read in only one of the two forms. */
export class FileBatch implements Batch {
  readonly count: number;
  readonly #sourceOf: (attribute: Attribute) => ColumnReader | Vector;
  readonly #group: number;
  readonly #row: number;
  readonly #read = new Map<number, Packed>();

  constructor(sourceOf: (attribute: Attribute) => ColumnReader | Vector, group: number, row: number, count: number) {
    this.count = count;
    this.#sourceOf = sourceOf;
    this.#group = group;
    this.#row = row;
  }

  column(attribute: Attribute): Vector {
    return (this.#read.get(attribute.id) ?? this.#readFirst(attribute, false)).values;
  }

  packed(attribute: Attribute): Packed {
    return this.#read.get(attribute.id) ?? this.#readFirst(attribute, true);
  }

  #readFirst(attribute: Attribute, isPacked: boolean): Packed {
    const source = this.#sourceOf(attribute);
    let read: Packed;
    if (!(source instanceof ColumnReader)) read = asPacked(source, this.count);
    else if (isPacked) read = source.readPacked(this.#group, this.#row, this.count);
    else read = asPacked(source.read(this.#group, this.#row, this.count), this.count);
    this.#read.set(attribute.id, read);
    return read;
  }
}

/** Some columns of one file, checked against its footer. */
export class FileReader {
  readonly input: InputFile;
  readonly #file: ParquetFile;
  readonly #sources: ReadonlyMap<number, ColumnSource>;
  readonly #stored = new Map<number, StoredColumn>();

  /** Declines a file that the kernel cannot decode. */
  constructor(input: InputFile, columns: readonly Attribute[], sources: readonly ColumnSource[]) {
    this.input = input;
    this.#sources = new Map(columns.map(({ id }, i) => [id, sources[i] as ColumnSource]));
    this.#file = new ParquetFile(input);
    try {
      for (const { id, type } of columns) {
        const source = this.#sources.get(id);
        const stored = source?.kind === 'stored' && this.#file.column(source, type);
        if (stored) this.#stored.set(id, stored);
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Must come before `batches`, if the file is compressed. */
  loadCodecs(): Promise<void> {
    return this.#file.loadCodecs([...this.#stored.values()]);
  }

  /** The rows of the first row group, and at most how many values a column has there. */
  sample({ id }: Attribute, heap: Heap): { rows: number; values: number } {
    const [chunk, rows = 0] = [this.#stored.get(id)?.chunks[0], this.#file.rowGroups[0]];
    if (!chunk || rows === 0) return { rows, values: 1 };
    const { kind, values } = this.#file.guard(() => new PageReader(this.#file, chunk, heap).next());
    const [least, greatest] = chunk.bounds ?? [];
    const span = typeof least === 'bigint' && typeof greatest === 'bigint' ? Number(greatest - least) + 1 : rows;
    return { rows, values: kind === 'dictionary' ? values : Math.min(rows, span) };
  }

  *batches({ heap, dictionary, batchRows = BATCH_ROWS, ranges = [] }: ReadOptions): Generator<FileBatch> {
    const readers = new Map<number, ColumnReader>();
    const constants = new Map<number, Vector>();
    const sourceOf = ({ id, type }: Attribute): ColumnReader | Vector => {
      const [stored, source] = [this.#stored.get(id), this.#sources.get(id)];
      if (stored) {
        const reader = readers.get(id) ?? new ColumnReader(this.#file, stored, heap, dictionary, batchRows);
        readers.set(id, reader);
        return reader;
      }
      if (source?.kind !== 'partition') return nullVector(type);
      if (!constants.has(id)) {
        const value = fromScalars(heap, [this.input.partition[source.depth] ?? null], type, batchRows);
        constants.set(
          id,
          repeatFirst(heap.memory, value.storage === 'string' ? dictionary.intern(value, 1) : value, batchRows),
        );
      }
      return constants.get(id) as Vector;
    };

    const [first, last] = this.input.rows ?? [0, Infinity];
    let position = 0;
    for (const [group, rows] of this.#file.rowGroups.entries()) {
      const wanted = { start: Math.max(0, first - position), end: Math.min(rows, last - position) };
      for (const { start, end } of this.#mayMatch(wanted, ranges, group)) {
        for (let row = start; row < end; row += batchRows)
          yield new FileBatch(sourceOf, group, row, Math.min(batchRows, end - row));
      }
      position += rows;
    }
    for (const reader of readers.values()) reader.free();
    for (const { data } of constants.values()) heap.free(data);
  }

  close(): void {
    this.#file.close();
  }

  #mayMatch(wanted: Rows, ranges: readonly Range[], group: number): readonly Rows[] {
    const tests = ranges.flatMap((range) => {
      const stored = this.#stored.get(range.column.id);
      const bounds = stored?.chunks[group]?.bounds;
      return bounds ? [{ range, stored, bounds }] : [];
    });
    if (wanted.start >= wanted.end || tests.some(({ range, bounds }) => !overlaps(range, bounds))) return [];
    return tests.reduce(
      (rows, { range, stored }) => {
        // Nothing says that a join's keys follow the order of the rows, and an index takes time to read.
        const pages = (!range.marks || stored.leads) && this.#file.pages(stored, group);
        return pages ? narrow(rows, pages, range) : rows;
      },
      [wanted],
    );
  }
}
