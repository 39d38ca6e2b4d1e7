import { rowsOf } from '../../duckdb/chunk.js';
import { scalarListSql } from '../../duckdb/sql-text.js';
import { STRING } from '../../values/types.js';
import { toMask, vectorAt } from '../files/deletion-vectors.js';
import { markDeleted } from '../files/masks.js';
import { FILE_PATH, POSITION } from './delete-index.js';
import { damaged } from './errors.js';
import { byFile, type FieldReader } from './field-reader.js';
import type { IcebergFile, ListedFile } from './files.js';

/** A blob's size counts the length before its vector and the checksum after it. */
const FRAME_BYTES = 8;

async function masksFromFiles(
  files: readonly IcebergFile[],
  reader: FieldReader,
): Promise<Map<IcebergFile, Uint8Array>> {
  const deletes = [...new Set(files.flatMap((file) => file.deletes?.positions ?? []))];
  if (deletes.length === 0) return new Map();
  const { sql, origins } = await reader.select(deletes, [FILE_PATH, POSITION], { fileIndexes: true });
  if (origins.flat().some(({ kind }) => kind !== 'stored'))
    throw damaged(`a position delete file of ${reader.shape.folder.location}`, 'it lacks file_path or pos');
  const paths = scalarListSql(
    files.map(({ listed }) => listed.stored.file_path),
    STRING,
  );
  const positions = `
    SELECT (target - 1)::INTEGER, f1::INTEGER
    FROM (SELECT f0, f1, ${byFile(deletes.map(({ sequence }) => sequence))} AS sequence FROM (${sql}))
    JOIN unnest(${paths}) WITH ORDINALITY AS targets(path, target)
    ON f0 = path AND sequence >= ('[${files.map(({ listed }) => listed.sequence)}]'::BIGINT[])[target]`;
  const masks = files.map(({ listed }) => new Uint8Array(Math.ceil(Number(listed.stored.record_count) / 8)));
  for await (const chunk of reader.shape.folder.environment.database.stream(positions, { signal: reader.signal }))
    for (const [target, row] of rowsOf(chunk)) markDeleted(masks[target as number] as Uint8Array, row as number);
  const trimmed = masks.map((mask) => mask.subarray(0, mask.findLastIndex(Boolean) + 1));
  return new Map(files.map((file, index) => [file, trimmed[index] as Uint8Array]));
}

/** Gives a function that gives the mask of a file's deleted rows. Vectors often share a Puffin file, which it reads once. */
export async function maskReader(
  files: readonly IcebergFile[],
  reader: FieldReader,
): Promise<(file: IcebergFile) => Promise<Uint8Array>> {
  const { folder } = reader.shape;
  const masks = await masksFromFiles(
    files.filter(({ deletes }) => deletes?.positions.length),
    reader,
  );
  const contents = new Map<string, Buffer>();
  const fromVector = async ({ stored }: ListedFile): Promise<Uint8Array> => {
    const { file_path: uri, content_offset: offset, content_size_in_bytes: size, record_count: rows } = stored;
    const content = contents.get(uri) ?? (await folder.read(uri));
    contents.set(uri, content);
    try {
      return toMask(vectorAt(content, Number(offset), Number(size) - FRAME_BYTES), Number(rows));
    } catch (error) {
      throw damaged(folder.resolve(uri), error);
    }
  };
  return async (file) => (file.deletes?.vector ? fromVector(file.deletes.vector) : (masks.get(file) as Uint8Array));
}
