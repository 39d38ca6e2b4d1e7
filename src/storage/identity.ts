// One folder has many spellings: through a link or a mount, or in another case on a disk that ignores it.
import { realpathSync, statSync } from 'node:fs';
import { isGlob } from './glob.js';
import { folderOf, isLocal } from './paths.js';

/** For what does not exist, the path has to do. */
function identityOf(path: string): string {
  if (!isLocal(path)) return path;
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return ino === 0n ? realpathSync(path) : `${dev}:${ino}`;
  } catch {
    return path;
  }
}

export function isSamePlace(a: string, b: string): boolean {
  return a === b || identityOf(a) === identityOf(b);
}

function realPath(path: string): string {
  try {
    return isLocal(path) ? realpathSync(path) : path;
  } catch {
    return path;
  }
}

function isWithin(path: string, folder: string): boolean {
  const wanted = identityOf(folder);
  const leadsUp = (up: string): boolean => identityOf(up) === wanted || (up.length > 1 && leadsUp(folderOf(up)));
  return leadsUp(path) || leadsUp(realPath(path));
}

/** Whether reading a file, a folder or a glob may read files of `folder`. */
export function mayReadFrom(path: string, folder: string): boolean {
  if (isWithin(path, folder) || isWithin(folder, path)) return true;
  return isGlob(path) && mayReadFrom(folderOf(path), folder);
}
