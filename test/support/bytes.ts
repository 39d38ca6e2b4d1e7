import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parquetMetadata, snappyUncompress } from 'hyparquet';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';

function uncompress(codec, bytes, size) {
  if (codec === 'UNCOMPRESSED') return bytes;
  if (codec === 'GZIP') return gunzipSync(bytes);
  if (codec !== 'SNAPPY') throw new Error(`Cannot search pages in ${codec}`);
  const output = Buffer.alloc(size);
  snappyUncompress(bytes, output);
  return output;
}

/** Every page of a Parquet file, so also the entries of a dictionary that no row uses. */
function* pagesOf(content) {
  const { buffer } = new Uint8Array(content);
  for (const { meta_data: chunk } of parquetMetadata(buffer).row_groups.flatMap(({ columns }) => columns)) {
    const reader = {
      view: new DataView(buffer),
      offset: Number(chunk.dictionary_page_offset || chunk.data_page_offset),
    };
    for (const end = reader.offset + Number(chunk.total_compressed_size); reader.offset < end; ) {
      const { field_2: size, field_3: stored, field_8: v2 } = deserializeTCompactProtocol(reader);
      const levels = v2 ? v2.field_5 + v2.field_6 : 0;
      const page = content.subarray(reader.offset + levels, reader.offset + stored);
      yield v2?.field_7 === false ? page : uncompress(chunk.codec, page, size - levels);
      reader.offset += stored;
    }
  }
}

/** Text as it is, and a BIGINT both as its digits and as Parquet stores it. */
function spellings(value) {
  if (typeof value === 'string') return [value];
  return [String(value), Buffer.from(BigInt64Array.of(value).buffer)];
}

/** The paths under a folder whose name or content has one of these values. Parquet pages are uncompressed first. */
export function tracesOf(folder, ...values) {
  const sought = values.flatMap(spellings);
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => {
    const content = statSync(join(folder, path)).isFile() ? readFileSync(join(folder, path)) : Buffer.alloc(0);
    const pages = content.subarray(-4).toString() === 'PAR1' ? pagesOf(content) : [];
    return [Buffer.from(path), content, ...pages].some((bytes) => sought.some((each) => bytes.includes(each)));
  });
}
