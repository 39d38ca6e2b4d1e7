// What passes between a session and its workers.
import type { MessagePort } from 'node:worker_threads';
import type { Scalar } from '../values/scalars.js';
import type { Program, ScanInput } from './program.js';
import type { PackedBatch } from './vectors/scalars.js';
import type { WriteSink, Written } from './write/sinks.js';

/** Where a task's rows go: to the caller, all at once or as they come; to a Parquet file; to a table; or nowhere, once counted. */
export type Sink =
  | { readonly kind: 'collect' | 'stream' | 'count' }
  | { readonly kind: 'file'; readonly path: string; readonly maxRows?: number | undefined }
  | WriteSink;

export interface KernelTask {
  /** The same for the tasks of one stage, which share a program and what is built from their broadcast inputs. */
  readonly stage: number;
  readonly program: Program;
  readonly inputs: readonly ScanInput[];
  readonly sink: Sink;
  /** The start of a path for any scratch files. */
  readonly scratch: string;
}

/** The cells of a task's shared flags. */
export const [CANCELLED, ANSWERED] = [0, 1];

export type Request =
  | {
      readonly kind: 'start';
      readonly id: number;
      readonly task: KernelTask;
      readonly flags: Int32Array;
      /** Takes a `Question` and gives an `Answer`. */
      readonly lookups: MessagePort | undefined;
    }
  | { readonly kind: 'continue' | 'close'; readonly id: number };

export interface Output {
  readonly batches: readonly PackedBatch[];
  /** All that the task has given so far. */
  readonly rows: number;
  /** The size of its file. */
  readonly bytes: number;
  readonly written?: Written | undefined;
}

export type Reply =
  | { readonly kind: 'output'; readonly output: Output; readonly pausedOn: number | undefined }
  | { readonly kind: 'declined'; readonly reason: string }
  | { readonly kind: 'failed'; readonly code: string; readonly message: string };

export interface Question {
  readonly lookup: number;
  readonly values: readonly Scalar[];
  /** No row has these values yet, so an error is answered with no results. */
  readonly isGuess: boolean;
}

/** Absent if the lookup failed. */
export type Answer = readonly Scalar[] | undefined;

export interface WorkerData {
  /** From `compileLoops`. */
  readonly module: object;
  /** The most that one task may use. */
  readonly memory: number;
}
