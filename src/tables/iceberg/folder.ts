import { absolutePath } from '../../storage/index.js';
import type { TableEnvironment } from '../table.js';
import { missing } from './errors.js';
import type { Metadata } from './metadata.js';
import { METADATA_FOLDER } from './metadata-files.js';

/** Writers spell one place in several ways, even within a table. */
const withPlainScheme = (uri: string): string =>
  uri.replace(/^file:(\/\/(localhost)?(?=\/))?/i, '').replace(/^s3[an]:/i, 's3:');

/** Where a table's files are, and the means to reach them. */
export class IcebergFolder {
  readonly location: string;
  readonly environment: TableEnvironment;
  readonly #recorded: string;

  /**
   * Metadata holds whole paths. If it was `foundIn` another folder than the one that it belongs in, the table has been copied or
   * moved there, and the paths follow it. A table that keeps its metadata apart from its data has not moved.
   */
  constructor({ location, snapshots }: Metadata, foundIn: string | undefined, environment: TableEnvironment) {
    this.#recorded = `${withPlainScheme(location).replace(/\/+$/, '')}/`;
    const list = snapshots.at(-1)?.['manifest-list'];
    const isApart = list && !withPlainScheme(list).startsWith(`${this.#recorded}${METADATA_FOLDER}/`);
    this.location = foundIn === undefined || isApart ? absolutePath(location) : foundIn;
    this.environment = environment;
  }

  /** Relative to the table's folder, for a file that is in it. */
  shortPath(uri: string): string {
    const path = withPlainScheme(uri);
    return path.startsWith(this.#recorded) ? path.slice(this.#recorded.length) : uri;
  }

  resolve(uri: string): string {
    const path = this.shortPath(uri);
    return path === uri ? absolutePath(uri) : `${this.location}/${path}`;
  }

  async read(uri: string): Promise<Buffer> {
    const path = this.resolve(uri);
    const content = await (await this.environment.storageFor(path)).read(path);
    if (!content) throw missing(path);
    return Buffer.from(content.buffer, content.byteOffset, content.length);
  }
}
