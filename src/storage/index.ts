import type { Scratch } from '../duckdb/scratch.js';
import type { Settings } from '../settings/settings.js';
import { LocalStorage } from './local.js';
import { isLocal } from './paths.js';
import type { Storage } from './storage.js';

export { absolutePath, folderOf, isLocal, joinPath, nameOf } from './paths.js';

/** A session's storages. The AWS SDK loads with the first `s3://` path. */
export class Storages {
  readonly #settings: Settings;
  readonly #scratch: Scratch;
  readonly #local: Storage;
  #s3: Promise<Storage & { close(): Promise<void> }> | undefined;

  constructor(settings: Settings, scratch: Scratch) {
    this.#settings = settings;
    this.#scratch = scratch;
    this.#local = new LocalStorage(scratch);
  }

  async for(path: string): Promise<Storage> {
    if (isLocal(path)) return this.#local;
    this.#s3 ??= import('./s3/index.js').then(({ openS3 }) => openS3(this.#settings, this.#scratch));
    return this.#s3;
  }

  async close(): Promise<void> {
    await this.#s3?.then(
      (storage) => storage.close(),
      () => {},
    );
  }
}
