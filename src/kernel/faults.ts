import { UnshuffleError } from '../errors/error.js';

/** The kernel gives a task up, and DuckDB can run it. The message says why. */
export class Declined extends Error {}

/** The stage's other tasks would end the same way, so they are not tried. */
export class StageDeclined extends Declined {}

export function damagedFile(name: string, detail: string): UnshuffleError {
  return new UnshuffleError(
    'FAILED_READ_FILE',
    `${name} is damaged (${detail}). Restore it, or move it out of the folder.`,
  );
}
