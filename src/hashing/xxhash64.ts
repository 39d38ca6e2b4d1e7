import type { HashFunction } from './hash-function.js';
import { Word64 } from './word64.js';

const P1 = Word64.of(0x9e3779b185ebca87n);
const P2 = Word64.of(0xc2b2ae3d27d4eb4fn);
const P3 = Word64.of(0x165667b19e3779f9n);
const P4 = Word64.of(0x85ebca77c2b2ae63n);
const P5 = Word64.of(0x27d4eb2f165667c5n);
const ZERO = new Word64();
const STRIPE_BYTES = 32;
/** What each of a long input's four lanes adds to the seed, and how far it is rotated at the end. */
const LANES = [
  { offset: new Word64().add(P1).add(P2), rotation: 1 },
  { offset: P2, rotation: 7 },
  { offset: ZERO, rotation: 12 },
  { offset: Word64.of(-1n).multiply(P1), rotation: 18 },
];

const word = new Word64();

const mix = (hash: Word64, { low, high }: Word64): Word64 => hash.xor(low, high);
const scrambled = (low: number, high: number): Word64 => word.set(low, high).multiply(P2).rotate(31).multiply(P1);
const mixLong = (hash: Word64, low: number, high: number): Word64 =>
  mix(hash, scrambled(low, high)).rotate(27).multiply(P1).add(P4);
const mixInt = (hash: Word64, value: number): Word64 =>
  mix(hash, word.set(value, 0).multiply(P1)).rotate(23).multiply(P2).add(P3);
const begin = (seed: Word64, length: number): Word64 => seed.add(P5).add(word.set(length, 0));

function finish(hash: Word64): Word64 {
  hash.xor(hash.high >>> 1, 0).multiply(P2);
  hash.xor((hash.low >>> 29) | (hash.high << 3), hash.high >>> 29).multiply(P3);
  return hash.xor(hash.high, 0);
}

function mixStripes(hash: Word64, view: DataView, start: number, end: number): Word64 {
  const lanes = LANES.map(({ offset }) => new Word64().add(hash).add(offset));
  hash.set(0, 0);
  LANES.forEach(({ rotation }, i) => {
    const lane = lanes[i] as Word64;
    for (let at = start + 8 * i; at < end; at += STRIPE_BYTES) {
      word.set(view.getInt32(at, true), view.getInt32(at + 4, true));
      lane.add(word.multiply(P2)).rotate(31).multiply(P1);
    }
    hash.add(word.set(lane.low, lane.high).rotate(rotation));
  });
  for (const { low, high } of lanes) mix(hash, scrambled(low, high)).multiply(P1).add(P4);
  return hash;
}

/** XXH64. Each function turns its seed into the hash. */
export const XXHASH64: HashFunction<Word64> = {
  hashInt: (value, seed) => finish(mixInt(begin(seed, 4), value)),
  hashLong: (low, high, seed) => finish(mixLong(begin(seed, 8), low, high)),
  hashBytes(view, start, length, hash) {
    const end = start + length;
    let at = end - (length % STRIPE_BYTES);
    if (at > start) mixStripes(hash, view, start, at).add(word.set(length, 0));
    else begin(hash, length);
    for (; at + 8 <= end; at += 8) mixLong(hash, view.getInt32(at, true), view.getInt32(at + 4, true));
    for (; at + 4 <= end; at += 4) mixInt(hash, view.getInt32(at, true));
    for (; at < end; at += 1)
      mix(hash, word.set(view.getUint8(at), 0).multiply(P5))
        .rotate(11)
        .multiply(P1);
    return finish(hash);
  },
};
