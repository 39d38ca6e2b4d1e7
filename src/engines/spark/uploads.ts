import { createHash } from 'node:crypto';
import { unlessAborted } from '../../errors/abort.js';
import { UnshuffleError } from '../../errors/error.js';
import { crc32 } from '../../hashing/crc32.js';
import type { RowStream } from '../../plan/row-stream.js';
import { formatBytes, MB } from '../../text/bytes.js';
import type { LocalData } from '../../values/local-data.js';
import { writeRows } from './arrow/write.js';
import type { Connection } from './connect/connection.js';
import type { Message } from './connect/messages.js';
import { columnsSql } from './relations.js';

/** Rows up to this size travel inside every plan that uses them. More are stored in the session, once. */
const INLINE_BYTES = 4 * MB;
const PIECE_BYTES = 16 * MB;
const PIECE_ROWS = 100_000;
/** Spark takes no message over 128MB. */
const LARGEST_PIECE = 120 * MB;

export interface Upload {
  readonly relation: Message;
  /** What must be stored before the relation is used, by its hash. Each is removed once it is. */
  readonly pending: Map<string, Uint8Array>;
}

function piecesOf({ rows, schema }: LocalData): Uint8Array[] {
  if (rows.length === 0) return [];
  const piece = rows.length <= PIECE_ROWS ? writeRows(rows, schema) : undefined;
  if (piece && piece.length <= (rows.length === 1 ? LARGEST_PIECE : PIECE_BYTES)) return [piece];
  if (rows.length === 1) {
    throw new UnshuffleError(
      'LOCAL_RELATION_SIZE_LIMIT_EXCEEDED',
      `A row of more than ${formatBytes(LARGEST_PIECE)} cannot be sent to a cluster. Put it in a file that the cluster can read.`,
    );
  }
  const half = Math.ceil(rows.length / 2);
  return [rows.slice(0, half), rows.slice(half)].flatMap((part) => piecesOf({ rows: part, schema }));
}

function addPending(bytes: Uint8Array, pending: Upload['pending']): string {
  const hash = createHash('sha256').update(bytes).digest('hex');
  pending.set(hash, bytes);
  return hash;
}

export function uploadOf(data: LocalData): Upload {
  const pieces = piecesOf(data);
  const schema = columnsSql(data.schema);
  const pending = new Map<string, Uint8Array>();
  if (pieces.length <= 1 && (pieces[0]?.length ?? 0) <= INLINE_BYTES) {
    return { relation: { local: { arrow: pieces[0], schema } }, pending };
  }
  const store = (bytes: Uint8Array) => addPending(bytes, pending);
  return { relation: { uploaded: { dataHashes: pieces.map(store), schemaHash: store(Buffer.from(schema)) } }, pending };
}

export async function sendUpload(
  { pending }: Pick<Upload, 'pending'>,
  connection: Connection,
  signal: AbortSignal,
): Promise<void> {
  for (const [hash, bytes] of pending) {
    const artifact = { name: `cache/${hash}`, content: { bytes, crc: crc32(bytes) } };
    const { receipts } = await connection.call('AddArtifacts', { batch: { artifacts: [artifact] } }, signal);
    if (!receipts[0]?.intact) {
      throw new UnshuffleError(
        'REMOTE_FAILURE',
        'Rows were damaged on their way to the cluster. Run the action again.',
      );
    }
    pending.delete(hash);
  }
}

async function uploadStream(stream: RowStream, connection: Connection, signal: AbortSignal): Promise<Message> {
  const schema = await stream.schema(signal);
  const send = async (bytes: Uint8Array): Promise<string> => {
    const pending = new Map<string, Uint8Array>();
    const hash = addPending(bytes, pending);
    await sendUpload({ pending }, connection, signal);
    return hash;
  };
  // It goes first, so that a server that cannot be reached uses up no rows.
  const schemaHash = await send(Buffer.from(columnsSql(schema)));
  const dataHashes: string[] = [];
  for await (const rows of stream.batches(signal))
    for (const piece of piecesOf({ schema, rows })) dataHashes.push(await send(piece));
  return dataHashes.length > 0 ? { uploaded: { dataHashes, schemaHash } } : uploadOf({ schema, rows: [] }).relation;
}

/** Streams of rows, each sent once, a batch at a time, and kept by the server for later actions. */
export class StreamUploads {
  readonly #sent = new WeakMap<RowStream, Promise<Message>>();

  relation(stream: RowStream, connection: Connection, signal: AbortSignal): Promise<Message> {
    const begun = this.#sent.get(stream);
    if (begun) return unlessAborted(begun, signal);
    const sending = uploadStream(stream, connection, signal).catch((error) => {
      this.#sent.delete(stream);
      throw error;
    });
    this.#sent.set(stream, sending);
    return sending;
  }
}
