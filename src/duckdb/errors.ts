import { UnshuffleError } from '../errors/error.js';

/** Gives one of DuckDB's failures a code. SQL that we generate raises Spark's conditions as `error('[CODE] message')`. */
export function translateError(error: unknown): UnshuffleError {
  if (error instanceof UnshuffleError) return error;
  const text = error instanceof Error ? error.message : String(error);
  const [, code, message] = /^[\w ]*Error: \[([A-Z_0-9.]+)\] (.*)/s.exec(text) ?? [];
  if (code && message) return new UnshuffleError(code, message, { cause: error });
  if (/No files found that match|Cannot open file .*No such file/.test(text))
    return new UnshuffleError('FILE_NOT_FOUND', text, { cause: error });
  if (/Out of Memory Error/.test(text)) {
    return new UnshuffleError(
      'OUT_OF_MEMORY',
      'The query does not fit the memory budget. Raise it with `memory` or --memory.',
      { cause: error },
    );
  }
  return new UnshuffleError('ENGINE_ERROR', text, { cause: error });
}
