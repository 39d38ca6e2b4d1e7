import type { Scalar } from '../values/scalars.js';
import type { StringSet } from './keys/string-set.js';
import type { Question } from './messages.js';
import type { FileReader } from './parquet/file-reader.js';
import type { Heap } from './vectors/memory.js';

/** What the operators of one task have at hand. */
export interface Context {
  readonly heap: Heap;
  /** The strings that interned vectors point into. */
  readonly dictionary: StringSet;
  /** Past this size, a buffer that can be emptied or spilled is. */
  readonly bufferBytes: number;
  /** The open files of each scan. */
  files(input: number): readonly FileReader[];
  /** Makes something once for all of a stage's tasks on this worker, in a heap that lasts as long. */
  forStage<T>(key: object, make: (context: Context) => T): T;
  /** Asks DuckDB for a lookup's result for each value. */
  evaluate(question: Question): readonly Scalar[];
  /** Whether no row has left yet, so that DuckDB could still take the task over. */
  mayDecline(): boolean;
  checkCancelled(): void;
  /** A new path in a folder that is removed after the query. */
  scratchFile(): string;
  /** Runs when the task ends, however it does. */
  atEnd(cleanUp: () => void): void;
}
