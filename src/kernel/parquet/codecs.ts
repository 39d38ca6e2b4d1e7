import { MessageChannel } from 'node:worker_threads';
import { gunzipSync } from 'node:zlib';
import type { Memory } from '../vectors/memory.js';

/** Says whether the input made exactly `size` bytes. It may throw instead. */
export type Decompress = (memory: Memory, input: number, length: number, output: number, size: number) => boolean;

function byLibrary(
  decode: (input: Uint8Array, size: number) => Uint8Array,
  afterUse?: (page: Uint8Array) => void,
): Decompress {
  return ({ bytes }, input, length, output, size) => {
    const decoded = decode(bytes.subarray(input, input + length), size);
    const fits = decoded.length === size;
    if (fits) bytes.set(decoded, output);
    afterUse?.(decoded);
    return fits;
  };
}

const { port1: closedPort } = new MessageChannel();
closedPort.close();

/** Frees a page at once, by sending it nowhere. The collector would let tens of megabytes of them pile up on each worker. */
const discard = ({ buffer }: Uint8Array): void => closedPort.postMessage(undefined, [buffer as ArrayBuffer]);

export const CODECS = {
  UNCOMPRESSED: async () => byLibrary((input) => input),
  SNAPPY:
    async () =>
    ({ loops }, ...page) =>
      loops.decompressSnappy(...page) === 1,
  LZ4_RAW:
    async () =>
    ({ loops }, ...page) =>
      loops.decompressLz4(...page) === 1,
  GZIP: async () => byLibrary((input, size) => gunzipSync(input, { maxOutputLength: size })),
  async ZSTD() {
    const decoder = new (await import('zstddec')).ZSTDDecoder();
    await decoder.init();
    return byLibrary((input, size) => decoder.decode(input, size), discard);
  },
} satisfies Record<string, () => Promise<Decompress>>;

export type Codec = keyof typeof CODECS;

export const isCodec = (name: string): name is Codec => Object.hasOwn(CODECS, name);
