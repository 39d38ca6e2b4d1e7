import type { Attribute } from '../../plan/expression.js';
import { asPacked, type Packed } from '../parquet/column-reader.js';
import type { FileBatch } from '../parquet/file-reader.js';
import type { Range } from '../program.js';
import { Block, type Heap } from '../vectors/memory.js';
import { type Vector, VectorSpace } from '../vectors/vector.js';

/** Whether an integer column lies within bounds, and is marked. A NULL may pass. */
export interface Test {
  readonly column: Attribute;
  readonly least: bigint;
  readonly greatest: bigint;
  readonly marks: NonNullable<Range['marks']>;
}

/** Some rows of a file's batch, whose columns are decoded for those rows alone. */
export class Selection {
  count = 0;
  readonly #heap: Heap;
  readonly #batchRows: number;
  readonly #rows: number;
  readonly #spare: number;
  readonly #passes: number;
  /** Which of a dictionary's values pass each test. */
  readonly #dictionaries = new Map<Test, { dictionary: Packed['dictionary']; readonly passes: Block }>();
  readonly #spaces = new Map<number, VectorSpace>();

  constructor(heap: Heap, batchRows: number) {
    this.#heap = heap;
    this.#batchRows = batchRows;
    this.#rows = heap.allocate(4 * batchRows);
    this.#spare = heap.allocate(4 * batchRows);
    this.#passes = heap.allocate(batchRows);
  }

  /** Starts again, with the rows of a batch that pass a test. */
  select(batch: FileBatch, test: Test): void {
    this.count = this.#passing(batch.packed(test.column), batch.count, test, this.#rows);
  }

  narrow(batch: FileBatch, test: Test): void {
    if (this.count === 0) return;
    const picked = asPacked(this.column(batch, test.column), this.count);
    this.count = this.#passing(picked, this.count, test, this.#spare);
    this.#heap.memory.loops.gatherIndexes(this.#rows, this.#spare, this.#rows, this.count);
  }

  column(batch: FileBatch, attribute: Attribute): Vector {
    const { loops } = this.#heap.memory;
    const { values, codes, valid } = batch.packed(attribute);
    const space = this.#spaces.get(attribute.id) ?? new VectorSpace(this.#heap, values.storage, this.#batchRows);
    this.#spaces.set(attribute.id, space);
    if (valid !== 0) loops.locateRows(codes, valid, batch.count, this.#rows, this.#spare, this.count);
    else if (codes !== 0) loops.gatherIndexes(codes, this.#rows, this.#spare, this.count);
    return space.gather(values, valid === 0 && codes === 0 ? this.#rows : this.#spare, this.count, valid !== 0);
  }

  free(): void {
    const spaces = [...this.#spaces.values()].flatMap(({ data, valid }) => [data, valid]);
    for (const block of [this.#rows, this.#spare, this.#passes, ...spaces]) this.#heap.free(block);
    for (const { passes } of this.#dictionaries.values()) passes.free();
  }

  #passing({ values, codes, dictionary, valid, present }: Packed, count: number, test: Test, out: number): number {
    const { loops } = this.#heap.memory;
    const { least, greatest, marks } = test;
    if (dictionary) {
      const known = this.#dictionaries.get(test) ?? { dictionary: undefined, passes: new Block(this.#heap) };
      this.#dictionaries.set(test, known);
      const passes = known.passes.reserve(dictionary.size);
      if (known.dictionary !== dictionary)
        loops.testValues(values.data, least, greatest, marks.shift, marks.bits, passes, dictionary.size);
      known.dictionary = dictionary;
      loops.testCodes(codes, passes, this.#passes, present);
    } else loops.testValues(values.data, least, greatest, marks.shift, marks.bits, this.#passes, present);
    return loops.selectPassing(this.#passes, valid, out, count);
  }
}
