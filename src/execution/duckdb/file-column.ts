import { scalarListSql } from '../../duckdb/sql-text.js';
import { hasRowIndex } from '../../plan/file-column.js';
import type { DataFile, Source } from '../../plan/source.js';
import { absolutePath, isLocal, joinPath, nameOf } from '../../storage/paths.js';
import type { Scalar } from '../../values/scalars.js';
import { BIGINT, type DataType, STRING, TIMESTAMP } from '../../values/types.js';

/** As Java writes a URL's path: letters of any script stay as they are. */
function urlOf(file: DataFile, source: Source): string {
  const isAbsolute = /^(\/|(file|s3[an]?):\/)/.test(file.path);
  const path =
    source.locationOf?.(file) ?? (isAbsolute ? absolutePath(file.path) : joinPath(source.location, file.path));
  const encoded = path.replace(/["#%<>?[\\\]^`{|}\p{Cc}\p{Z}]/gu, encodeURIComponent);
  return isLocal(path) ? `file:${encoded}` : encoded;
}

/** `_metadata`, for a SELECT from these files that has `file_index` and, if the format can, `row_number`. */
export function fileColumnSql(source: Source, files: readonly DataFile[]): string {
  const ofFile = (values: readonly Scalar[], type: DataType): string =>
    `${scalarListSql(values, type)}[file_index + 1]`;
  const urls = files.map((file) => urlOf(file, source));
  const sizes = files.map(({ bytes }) => BigInt(bytes));
  const times = files.map(({ modified }) => BigInt(Math.floor(modified)) * 1000n);
  const fields = [
    `file_path: ${ofFile(urls, STRING)}`,
    `file_name: ${ofFile(urls.map(nameOf), STRING)}`,
    `file_size: ${ofFile(sizes, BIGINT)}`,
    'file_block_start: 0::BIGINT',
    `file_block_length: ${ofFile(sizes, BIGINT)}`,
    `file_modification_time: ${ofFile(times, TIMESTAMP)}`,
    ...(hasRowIndex(source.format) ? ['row_index: row_number::BIGINT'] : []),
  ];
  return `{${fields.join(', ')}}`;
}
