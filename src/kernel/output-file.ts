import { closeSync, openSync, writeFileSync } from 'node:fs';
import { Block, type Heap } from './vectors/memory.js';

/** Small enough to stay in the cache. */
const BUFFER_BYTES = 2 ** 18;

/** A new file, whose bytes are put together in the kernel's memory. */
export class OutputFile {
  /** With what is still in memory. */
  size = 0;
  readonly #heap: Heap;
  readonly #buffer: Block;
  #descriptor: number | undefined;
  #used = 0;

  constructor(path: string, heap: Heap) {
    this.#heap = heap;
    this.#buffer = new Block(heap);
    this.#buffer.reserve(2 * BUFFER_BYTES);
    this.#descriptor = openSync(path, 'w');
  }

  /** `fill` may write up to `room` bytes at an address, and gives the address after its last. */
  put(room: number, fill: (address: number) => number): void {
    if (this.#used + room > 2 * BUFFER_BYTES) this.flush();
    const start = this.#buffer.reserve(this.#used + room) + this.#used;
    const length = fill(start) - start;
    this.#used += length;
    this.size += length;
    if (this.#used >= BUFFER_BYTES) this.flush();
  }

  write(bytes: Uint8Array): void {
    if (bytes.length > BUFFER_BYTES / 4) {
      this.flush();
      writeFileSync(this.#descriptor as number, bytes);
      this.size += bytes.length;
      return;
    }
    this.put(bytes.length, (address) => {
      this.#heap.memory.bytes.set(bytes, address);
      return address + bytes.length;
    });
  }

  flush(): void {
    const { address } = this.#buffer;
    writeFileSync(this.#descriptor as number, this.#heap.memory.bytes.subarray(address, address + this.#used));
    this.#used = 0;
  }

  /** Drops what has not been flushed. It may be called again. */
  close(): void {
    const descriptor = this.#descriptor;
    if (descriptor === undefined) return;
    this.#descriptor = undefined;
    this.#buffer.free();
    closeSync(descriptor);
  }
}
