import { randomUUID } from 'node:crypto';
import { UnshuffleError } from '../../errors/error.js';
import { dataFileName } from '../layout/names.js';
import type { StagedFile } from '../table.js';
import type { PlacedFile } from './encoder.js';
import type { Job } from './job.js';

const EXTENSIONS = new Map([
  ['snappy', 'snappy.parquet'],
  ['zstd', 'zstd.parquet'],
  ['gzip', 'gz.parquet'],
  ['lz4_raw', 'lz4raw.parquet'],
  ['uncompressed', 'parquet'],
  ['none', 'parquet'],
]);

export function extensionOf({ compression }: Job): string {
  const extension = EXTENSIONS.get(compression);
  if (extension) return extension;
  const codecs = [...EXTENSIONS.keys()].join(', ');
  throw new UnshuffleError('CODEC_NOT_AVAILABLE', `There is no codec '${compression}'. Choose from ${codecs}.`);
}

/** Gives the files of one write Spark's names, numbering those that share a folder and bucket. */
export function nameFiles(files: readonly PlacedFile[], job: Job): StagedFile[] {
  const writeId = randomUUID();
  const extension = extensionOf(job);
  const pieces = new Map<string, number>();
  return files.map(({ placement: { folder, partition, bucket }, ...file }) => {
    const piece = pieces.get(`${folder}${bucket}`) ?? 0;
    pieces.set(`${folder}${bucket}`, piece + 1);
    const path = folder + dataFileName({ writeId, bucket, piece, extension });
    return { ...file, path, partition, bucket, sorted: job.sortColumns.length > 0 };
  });
}
