import { unsupported } from '../../errors/error.js';
import type { ListedFile } from './files.js';
import { type ContentFile, EQUALITY_DELETES, metric, POSITION_DELETES } from './manifests.js';
import type { IcebergField } from './schema.js';
import { liveFields } from './specs.js';

/** The columns of a position delete file. */
export const FILE_PATH: IcebergField = { id: 2147483546, name: 'file_path', type: 'string' };
export const POSITION: IcebergField = { id: 2147483545, name: 'pos', type: 'long' };

/** What deletes rows of one data file. */
export interface Deletes {
  readonly vector: ListedFile | undefined;
  readonly positions: readonly ListedFile[];
  readonly equalities: readonly ListedFile[];
}

/** An equality delete with no partition applies to every partition. */
export const isGlobal = ({ spec }: ListedFile): boolean => liveFields(spec).length === 0;

const isVector = ({ stored }: ListedFile): boolean => stored.file_format.toLowerCase() === 'puffin';

/** The one data file that all of a file's positions are in, where that is known. */
function referencedFile(stored: ContentFile): string | undefined {
  const [lower, upper] = [metric(stored.lower_bounds, FILE_PATH.id), metric(stored.upper_bounds, FILE_PATH.id)];
  return stored.referenced_data_file ?? (upper && lower?.equals(upper) ? lower.toString() : undefined);
}

function add(index: Map<string, ListedFile[]>, key: string, file: ListedFile): void {
  if (!index.get(key)?.push(file)) index.set(key, [file]);
}

/** Pairs delete files with the data files that they apply to. */
export class DeleteIndex {
  readonly #positionsByPath = new Map<string, ListedFile[]>();
  readonly #positionsByPartition = new Map<string, ListedFile[]>();
  readonly #equalitiesByPartition = new Map<string, ListedFile[]>();
  readonly #global: ListedFile[] = [];

  constructor(files: readonly ListedFile[]) {
    for (const file of files) {
      const { stored, partitionKey } = file;
      if (stored.content === POSITION_DELETES) {
        const path = referencedFile(stored);
        add(path ? this.#positionsByPath : this.#positionsByPartition, path ?? partitionKey, file);
      } else if (stored.content !== EQUALITY_DELETES) {
        throw unsupported(`The kind of content (${stored.content}) that ${stored.file_path} has`);
      } else if (isGlobal(file)) this.#global.push(file);
      else add(this.#equalitiesByPartition, partitionKey, file);
    }
  }

  /** A position may delete a row of its own commit. An equality deletes only older rows, so that an upsert keeps its new one. */
  of({ stored, sequence, partitionKey }: ListedFile): Deletes | undefined {
    const positions = (this.#positionsByPath.get(stored.file_path) ?? [])
      .concat(this.#positionsByPartition.get(partitionKey) ?? [])
      .filter((file) => file.sequence >= sequence);
    const equalities = this.#global
      .concat(this.#equalitiesByPartition.get(partitionKey) ?? [])
      .filter((file) => file.sequence > sequence);
    if (positions.length + equalities.length === 0) return undefined;
    // A vector holds all the positions that were deleted before it.
    const vector = positions.find(isVector);
    return { vector, positions: vector ? [] : positions, equalities };
  }
}
