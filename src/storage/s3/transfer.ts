import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CopyObjectCommand,
  CreateMultipartUploadCommand,
  type HeadObjectOutput,
  type S3Client,
  UploadPartCopyCommand,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { MB } from '../../text/bytes.js';
import { objectName, stampOf } from './client.js';

const MAX_PARTS = 10_000;
const PARTS_AT_ONCE = 4;

/** The metadata in which a copy keeps its source's stamp, since under a KMS key it gets another ETag. */
export const FORMER_STAMP = 'unshuffle-former-etag';

/** An ETag depends on where the parts were cut, so uploads and copies cut alike and a moved file keeps its stamp. */
const partSize = (bytes: number): number => Math.max(8 * MB, Math.ceil(bytes / MAX_PARTS));

export async function uploadFile(
  client: S3Client,
  localPath: string,
  path: string,
): Promise<{ bytes: number; ETag?: string }> {
  const { size } = await stat(localPath);
  const params = { ...objectName(path), Body: createReadStream(localPath) };
  try {
    const { ETag } = await new Upload({ client, params, partSize: partSize(size), queueSize: PARTS_AT_ONCE }).done();
    return { bytes: size, ETag };
  } finally {
    params.Body.destroy();
  }
}

export async function copyObject(client: S3Client, from: string, source: HeadObjectOutput, to: string): Promise<void> {
  const { Bucket, Key } = objectName(from);
  const CopySource = [Bucket, ...Key.split('/')].map(encodeURIComponent).join('/');
  const { ContentLength: bytes = 0, ContentType } = source;
  const copy = { ...objectName(to), ContentType, Metadata: { ...source.Metadata, [FORMER_STAMP]: stampOf(source) } };
  const size = partSize(bytes);
  if (bytes <= size) {
    await client.send(new CopyObjectCommand({ ...copy, CopySource, MetadataDirective: 'REPLACE' }));
    return;
  }
  const { UploadId } = await client.send(new CreateMultipartUploadCommand(copy));
  const upload = { ...objectName(to), UploadId };
  const starts = Array.from({ length: Math.ceil(bytes / size) }, (_, i) => i * size);
  try {
    const Parts = await mapConcurrently(starts, { concurrency: PARTS_AT_ONCE }, async (start, _, i) => {
      const part = { PartNumber: i + 1, CopySourceRange: `bytes=${start}-${Math.min(bytes, start + size) - 1}` };
      const { CopyPartResult } = await client.send(new UploadPartCopyCommand({ ...upload, ...part, CopySource }));
      return { PartNumber: part.PartNumber, ETag: CopyPartResult?.ETag };
    });
    await client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }));
  } catch (error) {
    await Promise.allSettled([client.send(new AbortMultipartUploadCommand(upload))]);
    throw error;
  }
}
