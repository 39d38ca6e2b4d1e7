import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CopyObjectCommand,
  CreateMultipartUploadCommand,
  GetObjectCommand,
  type S3Client,
  UploadPartCopyCommand,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { hasCode } from '../../errors/error.js';
import { MB } from '../../text/bytes.js';
import type { FileStatus } from '../storage.js';
import { objectName } from './client.js';

const MAX_PARTS = 10_000;
const PARTS_AT_ONCE = 4;
const BODY_ATTEMPTS = 4;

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

export async function copyObject(client: S3Client, from: string, { bytes }: FileStatus, to: string): Promise<void> {
  const { Bucket, Key } = objectName(from);
  const CopySource = [Bucket, ...Key.split('/')].map(encodeURIComponent).join('/');
  const size = partSize(bytes);
  if (bytes <= size) {
    await client.send(new CopyObjectCommand({ ...objectName(to), CopySource }));
    return;
  }
  const { UploadId } = await client.send(new CreateMultipartUploadCommand(objectName(to)));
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

/** The SDK retries a request only until its response begins, so a body that breaks off is asked for again here. */
export async function withBody<T>(
  client: S3Client,
  path: string,
  consume: (body: Readable) => Promise<T>,
  abortSignal?: AbortSignal,
): Promise<T> {
  for (let attempt = 1; ; attempt += 1) {
    const { Body } = await client.send(new GetObjectCommand(objectName(path)), { abortSignal });
    try {
      return await consume(Body as Readable);
    } catch (error) {
      const brokeOff = hasCode(error, 'ECONNRESET', 'ETIMEDOUT', 'ERR_STREAM_PREMATURE_CLOSE');
      if (!brokeOff || attempt === BODY_ATTEMPTS) throw error;
    }
  }
}

export function downloadFile(client: S3Client, path: string, localPath: string, signal: AbortSignal): Promise<void> {
  return withBody(client, path, (body) => pipeline(body, createWriteStream(localPath), { signal }), signal);
}
