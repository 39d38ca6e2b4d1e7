const PORTABLE_MAGIC = 1681511377;
const COOKIE_WITHOUT_RUNS = 12346;
const COOKIE_WITH_RUNS = 12347;
const LARGEST_ARRAY = 4096;
const BLOCK = 65_536;

/** Reads one 32-bit Roaring bitmap, and gives the offset just after it. */
function readBitmap(data: Buffer, start: number, visit: (value: number) => void): number {
  const cookie = data.readUInt16LE(start);
  const hasRuns = cookie === COOKIE_WITH_RUNS;
  if (!hasRuns && cookie !== COOKIE_WITHOUT_RUNS) throw new RangeError('it holds no Roaring bitmap');
  const blocks = hasRuns ? data.readUInt16LE(start + 2) + 1 : data.readUInt32LE(start + 4);
  const headers = start + 4 + (hasRuns ? Math.ceil(blocks / 8) : 4);
  const hasOffsets = !hasRuns || blocks >= 4;
  let at = headers + blocks * (hasOffsets ? 8 : 4);
  const next = (): number => {
    at += 2;
    return data.readUInt16LE(at - 2);
  };
  for (let block = 0; block < blocks; block += 1) {
    const base = data.readUInt16LE(headers + block * 4) * BLOCK;
    const count = data.readUInt16LE(headers + block * 4 + 2) + 1;
    if (hasRuns && data.readUInt8(start + 4 + (block >> 3)) & (1 << (block & 7))) {
      for (let runs = next(); runs > 0; runs -= 1) {
        const first = base + next();
        for (let value = first, last = first + next(); value <= last; value += 1) visit(value);
      }
    } else if (count <= LARGEST_ARRAY) {
      for (let left = count; left > 0; left -= 1) visit(base + next());
    } else {
      for (let first = base; first < base + BLOCK; first += 16) {
        for (let bits = next(); bits !== 0; bits &= bits - 1) visit(first + 31 - Math.clz32(bits & -bits));
      }
    }
  }
  return at;
}

/**
 * Visits, in order, the members of a deletion vector: 32-bit Roaring bitmaps, one for each value of the high 32 bits.
 * Throws a RangeError if the data is cut short or is something else.
 */
export function forEachMember(data: Buffer, visit: (value: number) => void): void {
  if (data.readUInt32LE(0) !== PORTABLE_MAGIC) throw new RangeError('its format is unknown');
  let at = 12;
  for (let left = data.readBigUInt64LE(4); left > 0n; left -= 1n) {
    const base = data.readUInt32LE(at) * 2 ** 32;
    at = readBitmap(data, at + 4, (value) => visit(base + value));
  }
}
