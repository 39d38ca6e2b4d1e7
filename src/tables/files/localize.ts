import { mapConcurrently } from '../../collections/map-concurrently.js';
import type { FilePlace, LocalFiles, Storage } from '../../storage/storage.js';
import type { Wanted } from './excerpts/index.js';

const FILES_AT_ONCE = 64;

/**
 * Makes Parquet files ready to be opened. Of a remote file it fetches only what `wantedOf` gives, and the copy lacks the rest.
 * With no `wantedOf`, only their footers may be read.
 */
export async function localizeParquet<F extends FilePlace>(
  storage: Storage,
  files: readonly F[],
  wantedOf: ((file: F, index: number) => Wanted) | undefined,
  signal?: AbortSignal,
): Promise<LocalFiles> {
  const remote = storage.remote?.bind(storage);
  if (!remote) return storage.localize(files, signal);
  const { fetchExcerpt } = await import('./excerpts/index.js');
  const held: LocalFiles[] = [];
  const release = async (): Promise<void> => void (await Promise.all(held.map((local) => local.release())));
  try {
    const paths = await mapConcurrently(files, { concurrency: FILES_AT_ONCE, signal }, async (file, stop, index) => {
      const local = await fetchExcerpt(remote(file), file, wantedOf?.(file, index), stop);
      held.push(local);
      return local.paths;
    });
    return { paths: paths.flat(), release };
  } catch (error) {
    await release();
    throw error;
  }
}
