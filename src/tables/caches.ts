import { LRUCache } from 'lru-cache';
import { MB } from '../text/bytes.js';
import type { Add } from './delta/actions.js';
import type { Snapshot } from './delta/snapshot.js';
import type { Footer } from './files/index.js';
import type { AvroFile } from './iceberg/avro.js';
import type { ContentFile } from './iceberg/manifests.js';
import type { Metadata } from './iceberg/metadata.js';
import type { CatalogSession } from './iceberg/rest-catalog.js';
import type { Learnt } from './parquet/folder.js';
import type { Reader } from './text/reader.js';

/** Every action opens its sources anew, so a session remembers what it found in files that have not changed. */
export class TableCaches {
  readonly parquetFolders = new LRUCache<string, Learnt>({ max: 256 });
  readonly deltaSnapshots = new LRUCache<string, Snapshot>({ max: 32 });
  readonly deltaFooters = new WeakMap<Add, Footer>();
  readonly icebergCatalogs = new LRUCache<string, Promise<CatalogSession>>({ max: 16 });
  readonly icebergMetadata = new LRUCache<string, Metadata>({ max: 32 });
  /** Decoded, a manifest takes about fifteen times its bytes. */
  readonly icebergManifests = new LRUCache<string, AvroFile<object>>({
    maxSize: 8 * MB,
    sizeCalculation: ({ bytes }) => bytes + 1,
  });
  readonly icebergFooters = new WeakMap<ContentFile, Footer>();
  readonly textReaders = new LRUCache<string, Reader>({ max: 64 });
}
