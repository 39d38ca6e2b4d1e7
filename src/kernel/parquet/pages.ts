import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import type { Heap } from '../vectors/memory.js';
import type { Decompress } from './codecs.js';
import type { ColumnChunk, ParquetFile } from './file.js';

export interface PageHeader {
  readonly kind: 'data' | 'dictionary' | 'other';
  /** NULLs included. */
  readonly values: number;
  readonly encoding: string | undefined;
  readonly start: number;
  readonly storedBytes: number;
  readonly bytes: number;
  /** In a version 2 page: the length of the levels, which come first and are never compressed. */
  readonly levelBytes: number | undefined;
  readonly isCompressed: boolean;
}

const HEADER_BYTES = 256;
/** Positions within a page are counted in bits, in 32. */
const MAX_PAGE_BYTES = 2 ** 29;

const isCount = (value: unknown, most: number): boolean =>
  Number.isInteger(value) && Number(value) >= 0 && Number(value) <= most;

/** Walks the pages of one column chunk. */
export class PageReader {
  readonly #file: ParquetFile;
  readonly #chunk: ColumnChunk;
  readonly #heap: Heap;
  #position: number;

  constructor(file: ParquetFile, chunk: ColumnChunk, heap: Heap) {
    this.#file = file;
    this.#chunk = chunk;
    this.#heap = heap;
    this.#position = chunk.start;
  }

  next(): PageHeader {
    const {
      field_1: type,
      field_2: bytes,
      field_3: storedBytes,
      field_5: v1,
      field_7: dictionary,
      field_8: v2,
    } = this.#parseHeader();
    const name = PageTypes[type];
    const isV2 = name === 'DATA_PAGE_V2';
    const fields = name === 'DATA_PAGE' ? v1 : isV2 ? v2 : name === 'DICTIONARY_PAGE' ? dictionary : { field_1: 0 };
    const header: PageHeader = {
      kind: name === 'DICTIONARY_PAGE' ? 'dictionary' : name === 'DATA_PAGE' || isV2 ? 'data' : 'other',
      values: fields.field_1,
      encoding: Encodings[isV2 ? fields.field_4 : fields.field_2],
      start: this.#position,
      storedBytes,
      bytes,
      levelBytes: isV2 ? fields.field_5 : undefined,
      isCompressed: this.#chunk.codec !== 'UNCOMPRESSED' && (!isV2 || fields.field_7 !== false),
    };
    const fits =
      isCount(storedBytes, this.#chunk.end - this.#position) &&
      isCount(bytes, Math.min(MAX_PAGE_BYTES, this.#chunk.uncompressedBytes)) &&
      isCount(header.values, MAX_PAGE_BYTES) &&
      (header.isCompressed || bytes === storedBytes) &&
      (!isV2 || (isCount(header.levelBytes, Math.min(bytes, storedBytes)) && fields.field_6 === 0));
    if (!fits) throw this.#file.damaged("a page's header has impossible sizes");
    this.#position += storedBytes;
    return header;
  }

  /** Gives a new block with the page's `bytes`. */
  load({ start, storedBytes, bytes, levelBytes = 0, isCompressed }: PageHeader): number {
    const { memory } = this.#heap;
    const stored = this.#heap.allocate(storedBytes);
    this.#file.read(memory.bytes, stored, storedBytes, start);
    if (!isCompressed || bytes === levelBytes) return stored;
    const page = this.#heap.allocate(bytes);
    memory.bytes.copyWithin(page, stored, stored + levelBytes);
    const decompress = this.#file.codecs.get(this.#chunk.codec) as Decompress;
    if (!decompress(memory, stored + levelBytes, storedBytes - levelBytes, page + levelBytes, bytes - levelBytes))
      throw this.#file.damaged('a page cannot be decompressed');
    this.#heap.free(stored);
    return page;
  }

  /** A header's length is known only once it is parsed, and its statistics can make it long. */
  #parseHeader(): ReturnType<typeof deserializeTCompactProtocol> {
    const left = this.#chunk.end - this.#position;
    for (let size = HEADER_BYTES; ; size *= 16) {
      const bytes = Buffer.allocUnsafe(Math.min(size, left));
      this.#file.read(bytes, 0, bytes.length, this.#position);
      const reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
      try {
        const header = deserializeTCompactProtocol(reader);
        this.#position += reader.offset;
        return header;
      } catch {
        if (size >= left) throw this.#file.damaged("a page's header cannot be read");
      }
    }
  }
}
