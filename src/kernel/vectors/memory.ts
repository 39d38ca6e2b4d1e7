import { Declined } from '../faults.js';
import type { Loops } from '../generated/loops.js';

/** Node's own types leave this out. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: Loops };
};

/** The result can be posted to other threads. */
export const compileLoops = (base64: string): object => new WebAssembly.Module(Buffer.from(base64, 'base64'));

/** The most rows in a batch. A few vectors of this length fit the cache. */
export const BATCH_ROWS = 4096;

const PAGE_BYTES = 65536;
/** Loops may read and write this far past the end of a block. */
const SLACK_BYTES = 64;
/** Addresses must stay positive as 32-bit integers. */
const MAX_BYTES = 2 ** 31 - PAGE_BYTES;

// The first page holds the loops' own constants. After it come vectors that every operator may read, and none writes.
export const ZEROS = PAGE_BYTES;
/** Indexes, all -1. */
export const MISSING = ZEROS + 16 * BATCH_ROWS + SLACK_BYTES;
const FIRST_FREE = MISSING + 4 * BATCH_ROWS + SLACK_BYTES;

const outOfMemory = (): Declined => new Declined("a task needs more than the kernel's share of memory");

/**
 * One instance of the loops, with its memory. All of that is reserved at once, so views of it never go stale,
 * and the system gives it pages only as they are touched. One heap grows up from the bottom and one down from the top.
 */
export class Memory {
  readonly loops: Loops;
  readonly bytes: Buffer;
  readonly view: DataView;
  /** Emptied after each task. */
  readonly task: Heap;
  /** For what a stage's tasks share. */
  readonly stage: Heap;
  #bottom = FIRST_FREE;
  #top: number;

  constructor(module: object, limit: number) {
    const pages = Math.ceil(Math.min(limit, MAX_BYTES) / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    this.loops = new WebAssembly.Instance(module, { env: { memory } }).exports;
    this.bytes = Buffer.from(memory.buffer);
    this.view = new DataView(memory.buffer);
    this.bytes.fill(255, MISSING, FIRST_FREE);
    this.#top = this.bytes.length;
    this.task = new Heap(this, (size) => {
      this.#checkRoom(size);
      this.#bottom += size;
      return this.#bottom - size;
    });
    this.stage = new Heap(this, (size) => {
      this.#checkRoom(size);
      this.#top -= size;
      return this.#top;
    });
  }

  endTask(): void {
    this.task.forget();
    this.#bottom = FIRST_FREE;
  }

  endStage(): void {
    this.endTask();
    this.stage.forget();
    this.#top = this.bytes.length;
  }

  #checkRoom(size: number): void {
    if (!(size <= this.#top - this.#bottom)) throw outOfMemory();
  }
}

/** Rounds up, to one of four sizes in each doubling. */
function sizeFor(bytes: number): number {
  const step = 1 << Math.max(6, 29 - Math.clz32(Math.min(bytes, MAX_BYTES)));
  return Math.ceil(Math.max(1, bytes) / step) * step;
}

/** Hands out blocks in a few sizes, and reuses those that are freed. A new block holds whatever was there before. */
export class Heap {
  readonly memory: Memory;
  readonly #extend: (size: number) => number;
  readonly #sizes = new Map<number, number>();
  readonly #freed = new Map<number, number[]>();

  constructor(memory: Memory, extend: (size: number) => number) {
    this.memory = memory;
    this.#extend = extend;
  }

  allocate(bytes: number): number {
    const least = sizeFor(bytes);
    let size = least;
    let address = this.#freed.get(size)?.pop();
    // Pages vary in size, and each size would otherwise keep blocks of its own.
    while (address === undefined && size < 2 * least) {
      size = sizeFor(size + 1);
      address = this.#freed.get(size)?.pop();
    }
    if (address === undefined) {
      size = least;
      address = this.#extend(size + SLACK_BYTES);
    }
    this.#sizes.set(address, size);
    return address;
  }

  zeroed(bytes: number): number {
    const address = this.allocate(bytes);
    this.memory.bytes.fill(0, address, address + bytes);
    return address;
  }

  /** Room for a batch of values of this width. */
  vector(width: number): number {
    return this.allocate(width * BATCH_ROWS);
  }

  /** Moves the first `used` bytes of a block to a larger one. */
  grow(address: number, used: number, bytes: number): number {
    const larger = this.allocate(bytes);
    this.memory.bytes.copyWithin(larger, address, address + used);
    this.free(address);
    return larger;
  }

  /** Takes 0 for no block. */
  free(address: number): void {
    const size = this.#sizes.get(address);
    if (size === undefined) return;
    this.#sizes.delete(address);
    const freed = this.#freed.get(size);
    if (freed) freed.push(address);
    else this.#freed.set(size, [address]);
  }

  forget(): void {
    this.#sizes.clear();
    this.#freed.clear();
  }
}

/** A heap within one block of another, which is emptied all at once. Work that comes in phases reuses all of it in each. */
export class Arena extends Heap {
  readonly size: number;
  readonly #taken: { bytes: number };

  constructor(parent: Heap, size: number) {
    const [start, taken] = [parent.allocate(size), { bytes: 0 }];
    super(parent.memory, (bytes) => {
      if (!(taken.bytes + bytes <= size)) throw outOfMemory();
      taken.bytes += bytes;
      return start + taken.bytes - bytes;
    });
    this.size = size;
    this.#taken = taken;
  }

  reset(): void {
    this.forget();
    this.#taken.bytes = 0;
  }
}

/** A heap that takes its blocks from another, and gives them all back at once. */
export class BorrowedHeap extends Heap {
  readonly #parent: Heap;
  readonly #borrowed: number[];

  constructor(parent: Heap) {
    const borrowed: number[] = [];
    super(parent.memory, (bytes) => {
      // The parent adds the slack again.
      borrowed.push(parent.allocate(bytes - SLACK_BYTES));
      return borrowed.at(-1) as number;
    });
    this.#parent = parent;
    this.#borrowed = borrowed;
  }

  release(): void {
    this.forget();
    for (const address of this.#borrowed.splice(0).reverse()) this.#parent.free(address);
  }
}

/** A block that is used again and again, and replaced when it is too small. */
export class Block {
  address = 0;
  #size = -1;
  readonly #heap: Heap;

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  /** Keeps the first `used` bytes. */
  reserve(bytes: number, used = 0): number {
    if (bytes > this.#size) {
      this.#size = Math.max(bytes, Math.ceil(1.5 * this.#size));
      this.address = this.#heap.grow(this.address, used, this.#size);
    }
    return this.address;
  }

  free(): void {
    this.#heap.free(this.address);
    this.address = 0;
    this.#size = -1;
  }
}
