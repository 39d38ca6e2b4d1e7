import * as v from 'valibot';
import { UnshuffleError } from '../../errors/error.js';

export function damaged(path: string, cause: unknown): UnshuffleError {
  const where = v.isValiError(cause) && v.getDotPath(cause.issues[0]);
  const fault = `${where ? `at ${where}: ` : ''}${cause instanceof Error ? cause.message : cause}`;
  return new UnshuffleError(
    'ICEBERG_METADATA_DAMAGED',
    `The Iceberg table cannot be read, as ${path} is damaged (${fault}). Put it back from a backup.`,
    { cause },
  );
}

export function missing(path: string): UnshuffleError {
  return new UnshuffleError(
    'FAILED_READ_FILE',
    `${path} is in this snapshot of the Iceberg table, but it has been deleted, by expiring snapshots or by hand. Read a later snapshot, or put the file back.`,
  );
}
