import type { DuckDBValue } from '@duckdb/node-api';
import type { Chunk } from '../chunk.js';
import type { Database } from '../database.js';
import { translateError } from '../errors.js';
import { type Progress, packChunk, type Reply, type Request, type Start, unpack } from './messages.js';

interface Statement {
  readonly stop: AbortController;
  readonly results: AsyncGenerator<readonly Chunk[]>;
}

/** A parent that has gone is noticed by `disconnect`. */
const send = (message: Reply | Progress): unknown => process.send?.(message, () => {});

async function* execute(
  database: Database,
  start: Start,
  statement: number,
  signal: AbortSignal,
): Statement['results'] {
  const { sql, mode, unordered } = start;
  const given = start.given && { ...start.given, chunks: unpack(start.given.chunks) as DuckDBValue[][][] };
  const onProgress = start.isWatched ? (fraction: number) => send({ statement, fraction }) : undefined;
  const options = { mode, unordered, given, signal, onProgress };
  if (start.isStreamed) for await (const chunk of database.stream(sql, options)) yield [chunk];
  else yield await database.chunks(sql, options);
}

/** Runs the statements that the parent process sends, until it lets go. */
export function serve(database: Database): void {
  const statements = new Map<number, Statement>();
  const answer = async (request: Request): Promise<Partial<Reply>> => {
    if (request.kind === 'measure') return { bytes: await database.budget.bytesUsed() };
    if (request.kind === 'limit') return database.budget.setLimit(request.bytes).then(() => ({}));
    const { statement } = request;
    if (request.kind === 'start') {
      const stop = new AbortController();
      statements.set(statement, { stop, results: execute(database, request.start, statement, stop.signal) });
    }
    const running = statements.get(statement);
    if (request.kind !== 'stop') return { chunks: ((await running?.results.next())?.value ?? []).map(packChunk) };
    running?.stop.abort();
    await running?.results.return(undefined);
    statements.delete(statement);
    return {};
  };
  process.on('message', async (request: Request) => {
    try {
      send({ id: request.id, chunks: [], ...(await answer(request)) });
    } catch (error) {
      const { code, message, cause } = translateError(error);
      send({ id: request.id, chunks: [], error: { code, message, cause } });
    }
  });
  process.on('disconnect', () => database.close());
}
