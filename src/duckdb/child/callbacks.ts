// DuckDB's functions are synchronous, so a child that needs its parent to compute one cannot use messages. It writes
// to a pipe of its own, and blocks until the answer is there.
import { readSync, writeSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { deserialize, serialize } from 'node:v8';
import { pack, unpack } from './messages.js';

/** The pipe's place among the child's standard streams. */
export const CALLBACK_FD = 4;
const LENGTH_BYTES = 4;

function framed(value: unknown): Buffer {
  const body = serialize(value);
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(body.length);
  return Buffer.concat([length, body]);
}

function readExactly(length: number): Buffer {
  const bytes = Buffer.alloc(length);
  for (let filled = 0; filled < length; ) {
    const read = readSync(CALLBACK_FD, bytes, filled, length - filled, null);
    if (read === 0) throw new Error('The session has ended.');
    filled += read;
  }
  return bytes;
}

/** In the child. The question may hold DuckDB's values, and the answer only plain ones. */
export function askParent<Answer>(question: unknown): Answer {
  const bytes = framed(pack(question));
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(CALLBACK_FD, bytes, sent);
  return deserialize(readExactly(readExactly(LENGTH_BYTES).readUInt32LE()));
}

/** In the parent. */
export function answerChild<Question>(pipe: Duplex, answer: (question: Question) => unknown): void {
  let length: number | undefined;
  pipe.on('readable', () => {
    for (let bytes = pipe.read(length ?? LENGTH_BYTES); bytes; bytes = pipe.read(length ?? LENGTH_BYTES)) {
      // A child that is killed may leave part of a question.
      if (bytes.length < (length ?? LENGTH_BYTES)) return;
      if (length !== undefined) pipe.write(framed(answer(unpack(deserialize(bytes)) as Question)));
      length = length === undefined ? bytes.readUInt32LE() : undefined;
    }
  });
  // The end of the child is reported by its `disconnect`.
  pipe.on('error', () => {});
}
