// Spark's variant of 32-bit Murmur3. Each function takes the hash so far as its seed.
import type { HashFunction } from './hash-function.js';

export const SEED = 42;
export const C1 = 0xcc9e2d51;
export const C2 = 0x1b873593;
export const STEP = 0xe6546b64;
export const FINISH_1 = 0x85ebca6b;
export const FINISH_2 = 0xc2b2ae35;

function scramble(word: number): number {
  const scaled = Math.imul(word, C1);
  return Math.imul((scaled << 15) | (scaled >>> 17), C2);
}

function mix(hash: number, word: number): number {
  const mixed = hash ^ scramble(word);
  return (Math.imul((mixed << 13) | (mixed >>> 19), 5) + (STEP | 0)) | 0;
}

function finish(hash: number, length: number): number {
  let bits = hash ^ length;
  bits = Math.imul(bits ^ (bits >>> 16), FINISH_1);
  bits = Math.imul(bits ^ (bits >>> 13), FINISH_2);
  return bits ^ (bits >>> 16);
}

function hashInt(value: number, seed: number): number {
  return finish(mix(seed, value), 4);
}

function hashLong(low: number, high: number, seed: number): number {
  return finish(mix(mix(seed, low), high), 8);
}

/** Unlike standard Murmur3, each of the last one to three bytes is mixed as a signed word of its own. */
function hashBytes(view: DataView, start: number, length: number, seed: number): number {
  const wordsEnd = start + (length & ~3);
  let hash = seed;
  for (let at = start; at < wordsEnd; at += 4) hash = mix(hash, view.getInt32(at, true));
  for (let at = wordsEnd; at < start + length; at += 1) hash = mix(hash, view.getInt8(at));
  return finish(hash, length);
}

export const MURMUR3: HashFunction<number> = { hashInt, hashLong, hashBytes };

/** Standard Murmur3, with seed 0, as Iceberg uses it. */
export function hashStandard(view: DataView): number {
  const wordsEnd = view.byteLength & ~3;
  let [hash, tail] = [0, 0];
  for (let at = 0; at < wordsEnd; at += 4) hash = mix(hash, view.getInt32(at, true));
  for (let at = view.byteLength - 1; at >= wordsEnd; at -= 1) tail = (tail << 8) | view.getUint8(at);
  return finish(hash ^ scramble(tail), view.byteLength);
}
