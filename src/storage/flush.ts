import { closeSync, fsync, openSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

const MAX_OPEN_FILES = 8;

const waiting: (() => void)[] = [];
let openFiles = 0;

/** Runs work that opens a file when its turn comes, so that a commit of any size fits a low `ulimit -n`. */
export async function withDescriptor(work: () => Promise<void>): Promise<void> {
  if (openFiles < MAX_OPEN_FILES) openFiles++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else openFiles--;
  }
}

/** Forces a file or folder to disk. With `content`, it first writes that as a new file. */
export async function flush(path: string, content?: Uint8Array): Promise<void> {
  const descriptor = openSync(path, content ? 'wx' : 'r');
  try {
    if (content) writeFileSync(descriptor, content);
    await promisify(fsync)(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
