import type { StringSet } from '../keys/string-set.js';
import type { Heap } from '../vectors/memory.js';
import { storageOf, type Vector, VectorSpace, vectorOf, widthOf } from '../vectors/vector.js';
import type { ColumnChunk, ParquetFile, StoredColumn } from './file.js';
import { type PageHeader, PageReader } from './pages.js';
import { decodeValues } from './values.js';

/** A chunk's strings join the stage's dictionary while they are few. */
const MAX_INTERNED_PER_CHUNK = 4096;
const HYBRID_STATE_BYTES = 32;

interface Dictionary {
  /** For wide values, which codes cannot be swapped for directly, these count from 0 and index `wide`. */
  readonly cells: number;
  readonly wide: number;
  readonly size: number;
  readonly interned: boolean;
}

/** Some rows as a page stores them, from which a few are taken faster than all can be decoded. */
export interface Packed {
  /** The dictionary, if there are codes. */
  readonly values: Vector;
  readonly codes: number;
  /** The same object for as long as the dictionary is the same. */
  readonly dictionary: { readonly size: number } | undefined;
  /** The rows that have a value or a code, if not all do. */
  readonly valid: number;
  /** How many of those there are. */
  readonly present: number;
}

export const asPacked = (values: Vector, present: number, valid = 0): Packed => ({
  values,
  codes: 0,
  dictionary: undefined,
  valid,
  present,
});

interface Page {
  /** Its rows that have not been read. */
  left: number;
  /** The levels that have not been read, a byte a row, or 0 if it has no NULLs. */
  valid: number;
  /** The values that have not been read, or 0 if they are codes. */
  cells: number;
  readonly dictionary?: Dictionary | undefined;
  readonly blocks: readonly number[];
}

/** Reads one column of one file, a row group at a time. Pages that no row is asked of are neither read nor decompressed. */
export class ColumnReader {
  readonly #file: ParquetFile;
  readonly #column: StoredColumn;
  readonly #heap: Heap;
  readonly #strings: StringSet;
  readonly #space: VectorSpace;
  readonly #codes: number;
  readonly #batchRows: number;
  /** Blocks that the last vector may point into. */
  readonly #retired: number[] = [];
  readonly #dictionaryBlocks: number[] = [];
  #group = -1;
  #pages: PageReader | undefined;
  #dictionaryHeader: PageHeader | undefined;
  #dictionary: Dictionary | undefined;
  #page: Page | undefined;
  #row = 0;

  constructor(file: ParquetFile, column: StoredColumn, heap: Heap, strings: StringSet, batchRows: number) {
    this.#file = file;
    this.#column = column;
    this.#heap = heap;
    this.#strings = strings;
    this.#batchRows = batchRows;
    this.#space = new VectorSpace(heap, storageOf(column.type), batchRows);
    this.#codes = heap.allocate(HYBRID_STATE_BYTES);
  }

  /** Reads some rows of a row group. Calls must move forward. */
  read(group: number, row: number, count: number): Vector {
    return this.#file.guard(() => {
      this.#seek(group, row);
      return this.#readRows(count);
    });
  }

  /** The same, but with as little decoding as there can be. */
  readPacked(group: number, row: number, count: number): Packed {
    return this.#file.guard(() => {
      this.#seek(group, row);
      let page = this.#currentPage(0);
      while (!page) page = this.#currentPage(0);
      return page.left < count ? asPacked(this.#readRows(count), count) : this.#takePacked(page, count);
    });
  }

  free(): void {
    this.#endChunk();
    for (const block of [this.#space.data, this.#space.valid, this.#codes]) this.#heap.free(block);
  }

  #seek(group: number, row: number): void {
    if (group !== this.#group) this.#begin(group);
    while (this.#row < row) {
      const page = this.#currentPage(row - this.#row);
      if (page) this.#takePacked(page, Math.min(page.left, row - this.#row, this.#batchRows));
      this.#freeRetired();
    }
    this.#freeRetired();
  }

  #readRows(count: number): Vector {
    const { bytes } = this.#heap.memory;
    const { storage, data, valid } = this.#space;
    let hasNulls = false;
    let interned = true;
    for (let done = 0; done < count; ) {
      const page = this.#currentPage(0);
      if (!page) continue;
      const taken = Math.min(page.left, count - done);
      const part = this.#take(page, done, taken);
      if (taken === count) return part;
      const to = data + done * widthOf(storage);
      if (part.data !== to) bytes.copyWithin(to, part.data, part.data + taken * widthOf(storage));
      if (part.valid === 0) bytes.fill(1, valid + done, valid + done + taken);
      else bytes.copyWithin(valid + done, part.valid, part.valid + taken);
      hasNulls ||= part.valid !== 0;
      interned &&= part.interned;
      done += taken;
    }
    return vectorOf(storage, data, hasNulls ? valid : 0, interned);
  }

  /** Takes rows from one page. They are left where they lie if they can be, and else put in the vector's space from row `at`. */
  #take(page: Page, at: number, count: number): Vector {
    const { loops } = this.#heap.memory;
    const { storage, data } = this.#space;
    const out = data + at * widthOf(storage);
    const { present, valid, cells: stored } = this.#advance(page, count);
    const cells = page.dictionary ? this.#lookUp(page.dictionary, out, present) : stored;
    if (valid !== 0) (storage === 'wide' ? loops.spreadWide : loops.spread)(cells, present, valid, out, count);
    return vectorOf(storage, valid === 0 ? cells : out, valid, page.dictionary?.interned === true);
  }

  #takePacked(page: Page, count: number): Packed {
    const { storage, data } = this.#space;
    const { dictionary } = page;
    const { present, valid, cells } = this.#advance(page, count);
    if (!dictionary) return asPacked(vectorOf(storage, cells), present, valid);
    if (!this.#heap.memory.loops.readIndexes(this.#codes, dictionary.size, data, present))
      throw this.#file.damaged('a page has bad dictionary codes');
    return {
      values: vectorOf(storage, dictionary.wide || dictionary.cells, 0, dictionary.interned),
      codes: data,
      dictionary,
      valid,
      present,
    };
  }

  /** Moves past some of a page's rows, but not past their codes. */
  #advance(page: Page, count: number): { present: number; valid: number; cells: number } {
    const { valid, cells } = page;
    const present = valid === 0 ? count : this.#heap.memory.loops.countSet(valid, count);
    if (!page.dictionary) page.cells += present * widthOf(this.#space.storage);
    if (valid !== 0) page.valid += count;
    page.left -= count;
    this.#row += count;
    return { present, valid: present === count ? 0 : valid, cells };
  }

  #lookUp({ cells, wide, size }: Dictionary, out: number, count: number): number {
    const { loops } = this.#heap.memory;
    if (!loops.readCodes(this.#codes, cells, size, out, count))
      throw this.#file.damaged('a page has bad dictionary codes');
    if (wide !== 0) {
      const indexes = this.#heap.allocate(4 * count);
      loops.cellsToIndexes(out, indexes, count);
      loops.gatherWide(wide, indexes, out, count);
      this.#heap.free(indexes);
    }
    return out;
  }

  /** The page that has the next row, or nothing if one was passed over: a page of no rows, or of at most `skippable`. */
  #currentPage(skippable: number): Page | undefined {
    if (this.#page && this.#page.left > 0) return this.#page;
    this.#retired.push(...(this.#page?.blocks ?? []));
    this.#page = undefined;
    const header = (this.#pages as PageReader).next();
    if (header.kind === 'dictionary') this.#dictionaryHeader ??= header;
    if (header.kind !== 'data') return undefined;
    if (this.#row + header.values > (this.#file.rowGroups[this.#group] as number))
      throw this.#file.damaged('a page has more rows than its row group');
    if (header.values <= skippable) this.#row += header.values;
    else this.#page = this.#openPage(header);
    return this.#page;
  }

  #openPage(header: PageHeader): Page {
    const { loops, view, bytes } = this.#heap.memory;
    const { values: left, encoding = '', levelBytes } = header;
    const start = (this.#pages as PageReader).load(header);
    const [end, blocks] = [start + header.bytes, [start]];
    let [address, valid, present] = [start + (levelBytes ?? 0), 0, left];
    /** Opens a run of levels or booleans that starts with its length. */
    const openPrefixed = (): void => {
      const length = end - address < 4 ? Infinity : view.getUint32(address, true);
      if (address + 4 + length > end) throw this.#file.damaged("a page's runs are longer than it is");
      loops.openHybrid(this.#codes, address + 4, length, 1);
      address += 4 + length;
    };
    if (this.#column.element.repetition_type === 'OPTIONAL') {
      if (levelBytes === undefined) openPrefixed();
      else loops.openHybrid(this.#codes, start, levelBytes, 1);
      valid = this.#heap.allocate(left);
      blocks.push(valid);
      present = loops.readLevels(this.#codes, valid, left);
      if (present < 0) throw this.#file.damaged('a page has bad levels');
      if (present === left) valid = 0;
    }
    if (present === 0) return { left, valid, cells: address, blocks };
    if (encoding.endsWith('DICTIONARY')) {
      const width = bytes[address] as number;
      if (address >= end || width > 32) throw this.#file.damaged('a page has bad dictionary codes');
      loops.openHybrid(this.#codes, address + 1, end - address - 1, width);
      this.#dictionary ??= this.#loadDictionary();
      return { left, valid, cells: 0, dictionary: this.#dictionary, blocks };
    }
    if (encoding === 'RLE' && this.#column.element.type === 'BOOLEAN') {
      openPrefixed();
      const cells = this.#heap.allocate(16);
      loops.countCells(cells, 2);
      return {
        left,
        valid,
        cells: 0,
        dictionary: { cells, wide: 0, size: 2, interned: false },
        blocks: [...blocks, cells],
      };
    }
    const isDelta = encoding === 'DELTA_BINARY_PACKED';
    const encoded = { address, bytes: end - address, count: present, isDelta };
    const cells = isDelta || encoding === 'PLAIN' ? decodeValues(this.#heap, this.#column, encoded, blocks) : 0;
    if (cells === 0) throw this.#file.damaged(`a page of ${this.#column.element.name} has bad values`);
    return { left, valid, cells, blocks };
  }

  #loadDictionary(): Dictionary {
    const header = this.#dictionaryHeader;
    if (!header) throw this.#file.damaged('a dictionary is missing');
    const { values: size, bytes } = header;
    const address = (this.#pages as PageReader).load(header);
    const blocks = this.#dictionaryBlocks;
    blocks.push(address);
    const cells = decodeValues(this.#heap, this.#column, { address, bytes, count: size, isDelta: false }, blocks);
    if (cells === 0) throw this.#file.damaged(`the dictionary of ${this.#column.element.name} has bad values`);
    if (this.#space.storage === 'wide') {
      const positions = this.#heap.allocate(8 * size);
      blocks.push(positions);
      this.#heap.memory.loops.countCells(positions, size);
      return { cells: positions, wide: cells, size, interned: false };
    }
    const interned =
      this.#space.storage === 'string' && size <= MAX_INTERNED_PER_CHUNK && this.#strings.staysSmall(bytes);
    if (interned) this.#strings.intern(vectorOf('string', cells), size);
    return { cells, wide: 0, size, interned };
  }

  #begin(group: number): void {
    this.#endChunk();
    this.#group = group;
    this.#row = 0;
    this.#pages = new PageReader(this.#file, this.#column.chunks[group] as ColumnChunk, this.#heap);
  }

  #endChunk(): void {
    this.#retired.push(...(this.#page?.blocks ?? []), ...this.#dictionaryBlocks.splice(0));
    this.#page = this.#dictionary = this.#dictionaryHeader = undefined;
    this.#freeRetired();
  }

  #freeRetired(): void {
    while (this.#retired.length > 0) this.#heap.free(this.#retired.pop() as number);
  }
}
