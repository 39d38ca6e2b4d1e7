import type { Heap } from '../vectors/memory.js';
import { storageOf } from '../vectors/vector.js';
import type { StoredColumn } from './file.js';
import { timeUnitOf } from './stored-types.js';

export interface Encoded {
  readonly address: number;
  readonly bytes: number;
  readonly count: number;
  /** Whether the encoding is DELTA_BINARY_PACKED, and not PLAIN. */
  readonly isDelta: boolean;
}

const BITS: Readonly<Record<string, number>> = { BOOLEAN: 1, INT32: 32, INT64: 64, INT96: 96, FLOAT: 32, DOUBLE: 64 };

/**
 * Decodes exactly `count` values, and gives their cells, or 0 if the page is damaged.
 * The cells, and their strings, lie in the page or in blocks that are added to `blocks`.
 */
export function decodeValues(
  heap: Heap,
  { element, type }: StoredColumn,
  { address, bytes, count, isDelta }: Encoded,
  blocks: number[],
): number {
  const { loops } = heap.memory;
  const allocate = (width: number): number => {
    blocks.push(heap.allocate(width * count));
    return blocks.at(-1) as number;
  };
  const physical = element.type ?? '';
  const size = element.type_length ?? 0;
  const bits = BITS[physical] ?? (physical === 'BYTE_ARRAY' ? 32 : 8 * size);
  if (count === 0) return address;
  if (isDelta ? physical !== 'INT32' && physical !== 'INT64' : !(bits > 0 && count * bits <= 8 * bytes)) return 0;

  const cells = bits === 64 && physical in BITS && !isDelta ? address : allocate(8);
  if (isDelta) {
    if (loops.readDeltas(address, bytes, physical === 'INT32', cells, count) !== count) return 0;
  } else if (physical === 'BOOLEAN') loops.readBooleans(address, cells, count);
  else if (physical === 'INT32') loops.readInt32s(address, cells, count);
  else if (physical === 'INT96') loops.readInt96s(address, cells, count);
  else if (physical === 'FLOAT') loops.readFloats(address, cells, count);
  else if (physical === 'FIXED_LEN_BYTE_ARRAY') loops.readFixedArrays(address, size, cells, count);
  else if (physical === 'BYTE_ARRAY' && !loops.readByteArrays(address, bytes, cells, count)) return 0;

  if (type.kind === 'string') return loops.areUtf8(cells, count) ? cells : 0;
  if (physical === 'INT64' && timeUnitOf(element) === 'MILLIS') return loops.millisToMicros(cells, count) ? cells : 0;
  if (type.kind !== 'decimal') return cells;
  const isWide = storageOf(type) === 'wide';
  const decimals = isWide ? allocate(16) : cells;
  if (!(physical in BITS)) return loops.readDecimals(cells, decimals, isWide, count) ? decimals : 0;
  if (isWide) loops.widen(cells, decimals, count);
  return decimals;
}
