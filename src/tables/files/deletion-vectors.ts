// Delta and Iceberg store a deletion vector in the same bytes. Each function throws a RangeError for one that is damaged.
import { crc32 } from '../../hashing/crc32.js';
import { markDeleted } from './masks.js';
import { forEachMember } from './roaring.js';

/** In a file, a vector is its size, its data and a checksum. */
export function vectorAt(content: Uint8Array, offset: number, size: number): Buffer {
  const stored = Buffer.from(content.buffer, content.byteOffset, content.length).subarray(offset);
  const data = stored.subarray(4, 4 + size);
  if (stored.readUInt32BE(0) !== size || stored.readUInt32BE(4 + size) !== crc32(data))
    throw new RangeError('its checksum is wrong');
  return data;
}

/** A bit for each row up to the last deleted one. */
export function toMask(data: Buffer, cardinality: number): Uint8Array {
  let [count, last] = [0, 0];
  forEachMember(data, (row) => {
    count += 1;
    last = row;
  });
  if (count !== cardinality) throw new RangeError(`it deletes ${count} rows where the log says ${cardinality}`);
  if (last >= 2 ** 31) throw new RangeError(`it deletes row ${last}, and a file may have at most 2^31 rows`);
  const mask = new Uint8Array((last >> 3) + 1);
  forEachMember(data, (row) => markDeleted(mask, row));
  return mask;
}
