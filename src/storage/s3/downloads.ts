import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { GetObjectCommand, type GetObjectOutput, type S3Client } from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import { hasCode } from '../../errors/error.js';
import { fileNotFound } from '../errors.js';
import type { ByteRange } from '../storage.js';
import { objectName, REQUESTS_AT_ONCE, retryDelay, stampOf } from './client.js';
import { isNamed, statusOf } from './errors.js';

/** One version of an object. If no listing gave its ETag, the first reply does. */
export interface ObjectVersion {
  readonly path: string;
  readonly bytes: number;
  etag: string | undefined;
}

/** Is given each run of bytes as it arrives, with its position in the object. */
export type Take = (bytes: Uint8Array, position: number) => void;

const [PRECONDITION_FAILED, RANGE_NOT_SATISFIABLE] = [412, 416];

/** Reads a reply's body, and says whether the download is done. */
type Consume = (reply: GetObjectOutput, body: Readable) => Promise<boolean>;

const brokeOff = (error: unknown): boolean =>
  isNamed(error, 'TimeoutError') || hasCode(error, 'ECONNRESET', 'ETIMEDOUT', 'ERR_STREAM_PREMATURE_CLOSE');

/** The SDK retries a request only until its reply begins, so a body that breaks off or stalls is asked for again here. */
export class Downloads {
  readonly #client: S3Client;
  readonly #inTurn = pLimit(REQUESTS_AT_ONCE);

  constructor(client: S3Client) {
    this.#client = client;
  }

  async whole(path: string): Promise<Uint8Array> {
    let content: Uint8Array = new Uint8Array();
    await this.#get(
      path,
      () => ({}),
      async (_, body) => {
        content = await buffer(body);
        return true;
      },
    );
    return content;
  }

  /** Gives every byte of the range once, in order, and all from the same version. */
  async range(object: ObjectVersion, { start, end }: ByteRange, take: Take, signal: AbortSignal): Promise<void> {
    let next = start;
    const rest = () => ({ Range: `bytes=${next}-${end - 1}`, IfMatch: object.etag && `"${object.etag}"` });
    const consume: Consume = async (reply, body) => {
      // A server may ignore the range, or the condition.
      const [, from = 0, total = reply.ContentLength] = /(\d+)-\d+\/(\d+)/.exec(reply.ContentRange ?? '') ?? [];
      if (Number(total) !== object.bytes) throw fileNotFound(object.path);
      object.etag ??= stampOf(reply) || undefined;
      if (object.etag && stampOf(reply) !== object.etag) throw fileNotFound(object.path);
      let position = Number(from);
      for await (const chunk of body as AsyncIterable<Buffer>) {
        if (position > next) break;
        const wanted = chunk.subarray(next - position, end - position);
        take(wanted, next);
        next += wanted.length;
        position += chunk.length;
      }
      return next === end;
    };
    await this.#get(object.path, rest, consume, signal).catch((error) => {
      const isReplaced = statusOf(error) === PRECONDITION_FAILED || statusOf(error) === RANGE_NOT_SATISFIABLE;
      throw isReplaced ? fileNotFound(object.path, error) : error;
    });
  }

  #get(
    path: string,
    parameters: () => { Range?: string; IfMatch?: string },
    consume: Consume,
    signal?: AbortSignal,
  ): Promise<void> {
    return this.#inTurn(async () => {
      for (let attempt = 1; ; attempt += 1) {
        signal?.throwIfAborted();
        const command = new GetObjectCommand({ ...objectName(path), ...parameters() });
        const reply = await this.#client.send(command, { abortSignal: signal });
        const body = reply.Body as Readable;
        let failure: unknown;
        try {
          if (await consume(reply, body)) return;
        } catch (error) {
          body.destroy();
          if (!brokeOff(error)) throw error;
          failure = error;
        }
        if (attempt >= (await this.#client.config.maxAttempts()))
          throw failure ?? new Error('The reply lacks bytes that were asked for');
        await sleep(retryDelay(attempt), undefined, { signal });
      }
    });
  }
}
