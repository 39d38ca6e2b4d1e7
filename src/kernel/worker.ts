// The entry point of a worker thread. It serves one request at a time; a stream's task rests between its requests.
import { threadId } from 'node:worker_threads';
import { workerData } from 'piscina';
import { hasCode, UnshuffleError } from '../errors/error.js';
import { Declined, StageDeclined } from './faults.js';
import type { KernelTask, Reply, Request, WorkerData } from './messages.js';
import { StageState, Task } from './task.js';
import { Memory } from './vectors/memory.js';

class Tasks {
  readonly #data: WorkerData;
  readonly #paused = new Map<number, Task>();
  /** What the last task left, for the next. */
  #idle: StageState | undefined;
  #declined: { readonly stage: number; readonly error: StageDeclined } | undefined;

  constructor(data: WorkerData) {
    this.#data = data;
  }

  async serve(request: Request): Promise<Reply> {
    if (request.kind === 'start' && request.task.stage === this.#declined?.stage) return failure(this.#declined.error);
    let task = this.#paused.get(request.id);
    this.#paused.delete(request.id);
    try {
      if (request.kind === 'start') {
        task = new Task(request, this.#stageFor(request.task));
        await task.open();
      }
      const { output, isDone } =
        task && request.kind !== 'close'
          ? task.advance()
          : { output: { batches: [], rows: 0, bytes: 0 }, isDone: true };
      if (task && !isDone) this.#paused.set(request.id, task);
      else if (task) {
        task.close();
        this.#idle = task.stage;
      }
      return { kind: 'output', output, pausedOn: isDone ? undefined : threadId };
    } catch (error) {
      task?.close();
      if (task && error instanceof StageDeclined) this.#declined = { stage: task.stage.id, error };
      // What the stage shares may be half made, so only its memory is kept.
      if (task) this.#idle = new StageState(-1, task.stage.program, task.stage.memory);
      return failure(error);
    }
  }

  #stageFor({ stage, program }: KernelTask): StageState {
    const idle = this.#idle;
    this.#idle = undefined;
    return idle?.id === stage ? idle : new StageState(stage, program, idle?.memory ?? this.#newMemory());
  }

  #newMemory(): Memory {
    try {
      return new Memory(this.#data.module, this.#data.memory);
    } catch (error) {
      throw error instanceof RangeError ? new Declined("the system would not reserve the kernel's memory") : error;
    }
  }
}

/** An error's class and code would not survive being posted. */
function failure(error: unknown): Reply {
  if (error instanceof Declined) return { kind: 'declined', reason: error.message };
  if (error instanceof UnshuffleError) return { kind: 'failed', code: error.code, message: error.message };
  if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
  return { kind: 'failed', code: 'DISK_FULL', message: 'The disk is full. Free some space and run it again.' };
}

// Nothing here uses the network, and the Zstd decoder would load all of `fetch` only to read its own code.
Reflect.deleteProperty(globalThis, 'fetch');

const tasks = new Tasks(workerData);

export default (request: Request): Promise<Reply> => tasks.serve(request);
