// Builds a local file from ranges of an object and bytes of one's own.
import { closeSync, createReadStream, openSync, writeFileSync, writeSync } from 'node:fs';
import { partition } from '../../collections/lists.js';
import { mapConcurrently } from '../../collections/map-concurrently.js';
import { diskError } from '../local.js';
import type { ByteRange } from '../storage.js';
import type { Take } from './downloads.js';
import { lengthOf, type Piece, planRequests } from './ranges.js';

export interface Splice {
  readonly localPath: string;
  readonly bytes: number;
  readonly pieces: readonly Piece[];
}

export type Part = ByteRange | Uint8Array;

const REQUESTS_PER_FILE = 32;

const sizeOf = (part: Part): number => (part instanceof Uint8Array ? part.length : lengthOf(part));

export function spliceOf(parts: readonly Part[], localPath: string): Splice {
  const pieces: Piece[] = [];
  let bytes = 0;
  for (const part of parts) {
    if (!(part instanceof Uint8Array) && lengthOf(part) > 0) pieces.push({ ...part, at: bytes });
    bytes += sizeOf(part);
  }
  return { localPath, bytes, pieces };
}

/** Where a splice holds the whole of a range, if it does. */
export function positionIn({ pieces }: Splice, { start, end }: ByteRange): number | undefined {
  const holder = pieces.find((piece) => piece.start <= start && end <= piece.end);
  return holder && holder.at + start - holder.start;
}

function onDisk<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw diskError('write', path, error);
  }
}

/** Writes synchronously, since a query may hold all of Node's I/O threads. A file that waits for its bytes is not open. */
async function writing(path: string, work: (write: Take) => Promise<void> | void): Promise<void> {
  let descriptor: number | undefined;
  const write: Take = (bytes, at) =>
    onDisk(path, () => {
      descriptor ??= openSync(path, 'r+');
      for (let done = 0; done < bytes.length; )
        done += writeSync(descriptor, bytes, done, bytes.length - done, at + done);
    });
  try {
    await work(write);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Resolves once every byte is written. What one of `held`, earlier splices of the same version, has is not downloaded. */
export async function fillSplice(
  { localPath, pieces }: Splice,
  parts: readonly Part[],
  held: readonly Splice[],
  download: (range: ByteRange, take: Take, signal: AbortSignal) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const holderOf = (piece: Piece) => held.find((other) => positionIn(other, piece) !== undefined);
  const [local, remote] = partition(pieces, (piece) => holderOf(piece) !== undefined);
  onDisk(localPath, () => writeFileSync(localPath, ''));
  await writing(localPath, async (write) => {
    let position = 0;
    for (const part of parts) {
      if (part instanceof Uint8Array) write(part, position);
      position += sizeOf(part);
    }
    for (const piece of local) {
      const holder = holderOf(piece) as Splice;
      const start = positionIn(holder, piece) as number;
      position = piece.at;
      for await (const chunk of createReadStream(holder.localPath, {
        start,
        end: start + lengthOf(piece) - 1,
        signal,
      })) {
        write(chunk, position);
        position += chunk.length;
      }
      if (position !== piece.at + lengthOf(piece))
        throw diskError('read', holder.localPath, new Error('it is cut short'));
    }
  });
  await mapConcurrently(planRequests(remote), { concurrency: REQUESTS_PER_FILE, signal }, (request, stop) =>
    writing(localPath, (write) => {
      const take: Take = (bytes, position) => {
        for (const { start, end, at } of request.pieces) {
          const [from, to] = [Math.max(start, position), Math.min(end, position + bytes.length)];
          if (from < to) write(bytes.subarray(from - position, to - position), at + from - start);
        }
      };
      return download(request, take, stop);
    }),
  );
}
