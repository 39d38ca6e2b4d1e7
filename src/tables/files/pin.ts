import { close, constants, existsSync, open } from 'node:fs';
import { copyFile, link, mkdtemp, realpath, rm } from 'node:fs/promises';
import { promisify } from 'node:util';
import { hasCode } from '../../errors/error.js';
import { fileNotFound } from '../../storage/errors.js';
import { diskError } from '../../storage/local.js';
import type { LocalFiles } from '../../storage/storage.js';

/**
 * Gives files other names, which last even if the files are moved or deleted: hard links in a scratch folder.
 * A link cannot reach another disk. Such a file is held open where the system gives open files a name, and else copied.
 */
export async function pinFiles(files: readonly string[], scratch: string): Promise<LocalFiles> {
  const folder = await mkdtemp(`${scratch}/pinned-`);
  const descriptors: number[] = [];
  const release = async (): Promise<void> => {
    await Promise.all(descriptors.splice(0).map((descriptor) => promisify(close)(descriptor)));
    await rm(folder, { recursive: true, force: true });
  };
  const pin = async (file: string, name: string): Promise<string> => {
    try {
      await link(await realpath(file), name);
    } catch {
      const descriptor = await promisify(open)(file, 'r');
      descriptors.push(descriptor);
      if (existsSync(`/dev/fd/${descriptor}`)) return `/dev/fd/${descriptor}`;
      await copyFile(file, name, constants.COPYFILE_FICLONE);
    }
    return name;
  };
  const paths: string[] = [];
  for (const file of files) {
    try {
      paths.push(await pin(file, `${folder}/${paths.length}`));
    } catch (error) {
      await release();
      throw hasCode(error, 'ENOENT') ? fileNotFound(file) : diskError('open', file, error);
    }
  }
  return { paths, release };
}
