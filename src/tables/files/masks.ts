import { writeFile } from 'node:fs/promises';
import { quotePath } from '../../duckdb/sql-text.js';
import { MB } from '../../text/bytes.js';

export interface MaskedBatch<F> {
  readonly batch: readonly F[];
  /** A condition on the `file_index` and `row_number` of a scan of the batch. Unlike a join, it keeps the rows' order. */
  readonly isLive: string;
}

/** DuckDB copies the mask for every vector of rows that it tests, so a large one is slow. */
const BATCH_BYTES = MB / 8;

/** A mask has a bit for each row, highest bit first, as DuckDB's BIT type counts them. */
export function markDeleted(mask: Uint8Array, row: number): void {
  mask[row >> 3] = (mask[row >> 3] ?? 0) | (0x80 >> (row & 7));
}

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

/** Turns the masks of files' deleted rows into conditions for DuckDB, which read scratch files in the folder `under`. */
export async function* maskedBatches<F>(
  files: readonly F[],
  maskOf: (file: F) => Promise<Uint8Array>,
  under: string,
): AsyncGenerator<MaskedBatch<F>> {
  let masks: Uint8Array[] = [];
  let bytes = 0;
  for (const [index, file] of files.entries()) {
    const mask = await maskOf(file);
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
