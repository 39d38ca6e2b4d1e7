// Spark's variant of 32-bit Murmur3. Each function takes the hash so far as its seed.

export const SEED = 42;
export const C1 = 0xcc9e2d51;
export const C2 = 0x1b873593;
export const STEP = 0xe6546b64;
export const FINISH_1 = 0x85ebca6b;
export const FINISH_2 = 0xc2b2ae35;

function mix(hash: number, word: number): number {
  const scaled = Math.imul(word, C1);
  const mixed = hash ^ Math.imul((scaled << 15) | (scaled >>> 17), C2);
  return (Math.imul((mixed << 13) | (mixed >>> 19), 5) + (STEP | 0)) | 0;
}

function finish(hash: number, length: number): number {
  let bits = hash ^ length;
  bits = Math.imul(bits ^ (bits >>> 16), FINISH_1);
  bits = Math.imul(bits ^ (bits >>> 13), FINISH_2);
  return bits ^ (bits >>> 16);
}

export function hashInt(value: number, seed: number): number {
  return finish(mix(seed, value), 4);
}

export function hashLong(low: number, high: number, seed: number): number {
  return finish(mix(mix(seed, low), high), 8);
}

/** Unlike standard Murmur3, each of the last one to three bytes is mixed as a signed word of its own. */
export function hashBytes(view: DataView, start: number, length: number, seed: number): number {
  const wordsEnd = start + (length & ~3);
  let hash = seed;
  for (let at = start; at < wordsEnd; at += 4) hash = mix(hash, view.getInt32(at, true));
  for (let at = wordsEnd; at < start + length; at += 1) hash = mix(hash, view.getInt8(at));
  return finish(hash, length);
}

const bits = new DataView(new ArrayBuffer(16));

/** Every NaN hashes alike, and -0.0 as 0.0, since they compare equal. */
export function hashFloat(value: number, seed: number): number {
  bits.setFloat32(0, value + 0);
  return hashInt(Number.isNaN(value) ? 0x7fc00000 : bits.getInt32(0), seed);
}

export function hashDouble(value: number, seed: number): number {
  if (Number.isNaN(value)) return hashLong(0, 0x7ff80000, seed);
  bits.setFloat64(0, value + 0);
  return hashLong(bits.getInt32(4), bits.getInt32(0), seed);
}

/** A decimal of over 18 digits is hashed as its shortest big-endian two's complement. */
export function hashWideDecimal(low: bigint, high: bigint, seed: number): number {
  bits.setBigInt64(0, high);
  bits.setBigUint64(8, low);
  let start = 0;
  while (start < 15 && bits.getInt8(start) === bits.getInt8(start + 1) >> 7) start += 1;
  return hashBytes(bits, start, 16 - start, seed);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
