import { LRUCache } from 'lru-cache';
import type { Add } from './delta/actions.js';
import type { Snapshot } from './delta/snapshot.js';
import type { Footer } from './files/index.js';
import type { Learnt } from './parquet/folder.js';
import type { Reader } from './text/reader.js';

/** Every action opens its sources anew, so a session remembers what it found in files that have not changed. */
export class TableCaches {
  readonly parquetFolders = new LRUCache<string, Learnt>({ max: 256 });
  readonly deltaSnapshots = new LRUCache<string, Snapshot>({ max: 32 });
  readonly deltaFooters = new WeakMap<Add, Footer>();
  readonly textReaders = new LRUCache<string, Reader>({ max: 64 });
}
