// Checks what a file says of itself against its values, as another reader decodes them.
import { readFileSync } from 'node:fs';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { expect } from 'vitest';

const LONGEST_EXACT = 256;

const structAt = (buffer, offset) =>
  deserializeTCompactProtocol({ view: new DataView(buffer), offset: Number(offset) });
const signed = (bytes) => BigInt.asIntN(8 * bytes.length, BigInt(`0x${Buffer.from(bytes).toString('hex')}`));

const DECODERS = {
  BOOLEAN: (bytes) => bytes[0] === 1,
  INT32: (bytes) => bytes.readInt32LE(),
  INT64: (bytes) => bytes.readBigInt64LE(),
  FLOAT: (bytes) => bytes.readFloatLE(),
  DOUBLE: (bytes) => bytes.readDoubleLE(),
  BYTE_ARRAY: (bytes) => bytes,
  FIXED_LEN_BYTE_ARRAY: signed,
};

const compare = (a, b) => (a instanceof Uint8Array ? Buffer.compare(a, b) : a < b ? -1 : Number(a > b));

/** Bounds are the very least and greatest, but that a long string's may be cut short, and a zero stands for both. */
function checkBounds(values, { type, converted_type }, { min, max, nulls }, where) {
  const present = values.filter((value) => value !== null && value !== undefined);
  expect(Number(nulls), where).toBe(values.length - present.length);
  if (present.length === 0 || present.some(Number.isNaN))
    return expect([min, max], where).toEqual([undefined, undefined]);
  for (const [bound, sign] of [
    [min, -1],
    [max, 1],
  ]) {
    const end = present.reduce((best, value) => (compare(value, best) === sign ? value : best));
    const stated = DECODERS[type](Buffer.from(bound));
    if (end.length > LONGEST_EXACT) expect(compare(stated, end), where).not.toBe(-sign);
    else expect(compare(stated, end), where).toBe(0);
    if (stated === 0 && type !== 'INT32') expect(stated, where).toBe(sign * 0);
    if (converted_type === 'UTF8') expect(Buffer.from(stated.toString()), where).toEqual(stated);
  }
}

export async function checkStatistics(path, sortBy) {
  const file = new Uint8Array(readFileSync(path)).buffer;
  const metadata = parquetMetadata(file);
  const elements = metadata.schema.slice(1);
  // With no annotations, values come as they are stored.
  const schema = metadata.schema.map(({ converted_type, logical_type, ...element }) => element);
  const rows = await parquetReadObjects({ file, metadata: { ...metadata, schema }, utf8: false });
  const footer = structAt(file, file.byteLength - 8 - metadata.metadata_length);
  let first = 0;
  for (const [g, group] of metadata.row_groups.entries()) {
    const inGroup = rows.slice(first, first + Number(group.num_rows));
    first += inGroup.length;
    expect(group.sorting_columns ?? []).toEqual(
      sortBy.map((name) => ({
        column_idx: elements.findIndex((element) => element.name === name),
        descending: false,
        nulls_first: true,
      })),
    );
    for (const [c, chunk] of group.columns.entries()) {
      const element = elements[c];
      const where = `${element.name} in ${path}`;
      const values = inGroup.map(({ [element.name]: value }) =>
        value && element.type === 'FIXED_LEN_BYTE_ARRAY' ? signed(value) : value,
      );
      const statistics = footer.field_4[g].field_1[c].field_3.field_12;
      checkBounds(
        values,
        element,
        { min: statistics.field_6, max: statistics.field_5, nulls: statistics.field_3 },
        where,
      );

      const pages = structAt(file, chunk.offset_index_offset).field_1;
      expect(chunk.column_index_offset === undefined, where).toBe(values.some(Number.isNaN));
      const index = chunk.column_index_offset && structAt(file, chunk.column_index_offset);
      for (const [p, { field_1: offset, field_3: firstRow }] of pages.entries()) {
        const inPage = values.slice(Number(firstRow), Number(pages[p + 1]?.field_3 ?? values.length));
        expect(structAt(file, offset).field_5.field_1, where).toBe(inPage.length);
        if (!index) continue;
        const [min, max] = index.field_1[p] ? [] : [index.field_2[p], index.field_3[p]];
        checkBounds(inPage, element, { min, max, nulls: index.field_5[p] }, where);
      }
    }
  }
}
