import { closeSync, fsync, openSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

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
