import { writeFile } from 'node:fs/promises';
import { quotePath } from '../../duckdb/sql-text.js';
import { MB } from '../../text/bytes.js';
import { maskReader } from './deletion-vectors.js';
import type { DeltaFile } from './files.js';
import type { DeltaFolder } from './folder.js';

export interface MaskedBatch {
  readonly batch: readonly DeltaFile[];
  /** A condition on the `file_index` and `row_number` of a scan of the batch. Unlike a join, it keeps the rows' order. */
  readonly isLive: string;
}

/** DuckDB copies the mask for every vector of rows that it tests, so a large one is slow. */
const BATCH_BYTES = MB / 8;

/** Lays masks end to end in one file, so that a row's bit is at its file's start plus its own number. */
async function liveCondition(masks: readonly Uint8Array[], path: string): Promise<string> {
  await writeFile(path, Buffer.concat(masks));
  const bounds = [0];
  for (const mask of masks) bounds.push((bounds.at(-1) ?? 0) + mask.length * 8);
  const boundAt = (position: number): string => `('[${bounds}]'::BIGINT[])[file_index + ${position}]`;
  const bit = `${boundAt(1)} + row_number`;
  const bits = `(SELECT content::BIT FROM read_blob(${quotePath(path)}))`;
  return `CASE WHEN ${bit} < ${boundAt(2)} THEN get_bit(${bits}, (${bit})::INTEGER) = 0 ELSE true END`;
}

/** Turns the deletion vectors of files into conditions for DuckDB, which read scratch files in the folder `under`. */
export async function* maskedBatches(
  folder: DeltaFolder,
  files: readonly DeltaFile[],
  under: string,
): AsyncGenerator<MaskedBatch> {
  const readMask = maskReader(folder);
  let masks: Uint8Array[] = [];
  let bytes = 0;
  for (const [index, { add }] of files.entries()) {
    const mask = add.deletionVector ? await readMask(add.deletionVector) : new Uint8Array();
    masks.push(mask);
    bytes += mask.length;
    if (bytes < BATCH_BYTES && index < files.length - 1) continue;
    yield {
      batch: files.slice(index + 1 - masks.length, index + 1),
      isLive: await liveCondition(masks, `${under}/${index}`),
    };
    [masks, bytes] = [[], 0];
  }
}
