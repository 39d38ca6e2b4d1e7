import { UnshuffleError } from '../errors/error.js';

/** The kernel gives a task up, and DuckDB can run it. The message says why. */
export class Declined extends Error {}

export function damagedFile(name: string, detail: string): UnshuffleError {
  return new UnshuffleError(
    'FAILED_READ_FILE',
    `${name} is damaged (${detail}). Restore it, or move it out of the folder.`,
  );
}
