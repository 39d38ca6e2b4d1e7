import { receiveMessageOnPort } from 'node:worker_threads';
import { UnshuffleError } from '../errors/error.js';
import type { Scalar } from '../values/scalars.js';
import type { Context } from './context.js';
import { StringSet } from './keys/string-set.js';
import { ANSWERED, type Answer, CANCELLED, type Output, type Question, type Request } from './messages.js';
import { rowsOfParts } from './operators/index.js';
import { checkDictionaries } from './operators/scan.js';
import { FileReader } from './parquet/file-reader.js';
import { FileWriter } from './parquet/file-writer.js';
import { type Program, scansOf } from './program.js';
import type { Heap, Memory } from './vectors/memory.js';
import { type PackedBatch, pack } from './vectors/scalars.js';
import type { Batch } from './vectors/vector.js';
import { write } from './write/index.js';

/** A stream pauses after this many rows, or after any once it has worked this long. */
const [STREAM_ROWS, STREAM_MILLISECONDS] = [16384, 20];
/** The share of a task's memory that one buffer may take, and the most that is of any use. */
const [BUFFER_SHARE, MAX_BUFFER_BYTES] = [1 / 8, 2 ** 24];

/** What the tasks of one stage share on one worker, one task at a time. */
export class StageState {
  readonly id: number;
  readonly program: Program;
  readonly memory: Memory;
  readonly dictionary: StringSet;
  readonly made = new Map<object, unknown>();

  constructor(id: number, program: Program, memory: Memory) {
    memory.endStage();
    this.id = id;
    this.program = program;
    this.memory = memory;
    this.dictionary = new StringSet(memory.stage);
  }
}

const cancelled = (): UnshuffleError => new UnshuffleError('CANCELLED', 'The task was cancelled.');

/** One task, as it runs on a worker. */
export class Task {
  readonly stage: StageState;
  readonly #request: Request & { kind: 'start' };
  readonly #cleanUps: (() => void)[] = [];
  readonly #files: FileReader[][] = [];
  #batches: Iterator<Batch> | undefined;
  #rows = 0;
  #hasSentRows = false;
  #scratchFiles = 0;

  constructor(request: Request & { kind: 'start' }, stage: StageState) {
    this.stage = stage;
    this.#request = request;
  }

  /** Opens every file, so that the task is declined at once if one of them needs DuckDB, and no commit can move them away. */
  async open(): Promise<void> {
    const { program, memory } = this.stage;
    for (const scan of scansOf(program.root)) {
      const { columns = [], files = [] } = this.#request.task.inputs[scan.input] ?? {};
      const readers: FileReader[] = [];
      this.#files[scan.input] = readers;
      for (const file of files) {
        this.#checkCancelled();
        const reader = new FileReader(file, scan.output, columns);
        this.#cleanUps.push(() => reader.close());
        readers.push(reader);
        await reader.loadCodecs();
      }
      checkDictionaries(program.lookupColumns, readers, memory.task);
    }
    const parts = new Set(this.#files.flat().flatMap(({ input }) => input.part ?? []));
    this.#batches = rowsOfParts(program.root, [...parts], this.#context(memory.task))[Symbol.iterator]();
  }

  /** Runs to the end or, in a stream, until it has some rows. */
  advance(): { output: Output; isDone: boolean } {
    const { sink } = this.#request.task;
    const { program, memory } = this.stage;
    if (sink.kind === 'scatter' || sink.kind === 'files' || sink.kind === 'groups') {
      const rows = { [Symbol.iterator]: () => this.#batches as Iterator<Batch> };
      const written = write(rows, program.output, sink, this.#context(memory.task));
      return { output: { batches: [], rows: 0, bytes: 0, written }, isDone: true };
    }
    const writer = sink.kind === 'file' ? new FileWriter(sink.path, program.output, memory.task) : undefined;
    if (writer) this.#cleanUps.push(() => writer.close());
    const last = sink.kind === 'stream' ? this.#rows + STREAM_ROWS : (sink.kind === 'file' && sink.maxRows) || Infinity;
    const deadline = sink.kind === 'stream' ? performance.now() + STREAM_MILLISECONDS : Infinity;
    const batches: PackedBatch[] = [];
    let next: IteratorResult<Batch>;
    do {
      next = (this.#batches as Iterator<Batch>).next();
      if (next.done) break;
      const { count } = next.value;
      const batch = next.value;
      this.#rows += count;
      if (writer) writer.append(batch);
      else if (sink.kind === 'count') for (const column of program.output) batch.column(column);
      else
        batches.push({
          count,
          columns: program.output.map((column) => pack(memory.task, batch.column(column), count)),
        });
    } while (this.#rows < last && performance.now() < deadline);
    writer?.finish();
    this.#hasSentRows = true;
    const output = { batches, rows: this.#rows, bytes: writer?.bytes ?? 0 };
    return { output, isDone: next.done === true || sink.kind !== 'stream' };
  }

  close(): void {
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    this.#request.lookups?.close();
    this.stage.memory.endTask();
  }

  #context(heap: Heap): Context {
    const { dictionary, made, memory } = this.stage;
    return {
      heap,
      dictionary,
      bufferBytes: Math.min(MAX_BUFFER_BYTES, memory.bytes.length * BUFFER_SHARE),
      files: (input) => this.#files[input] ?? [],
      forStage: <T>(key: object, make: (context: Context) => T): T => {
        if (!made.has(key)) made.set(key, make(this.#context(memory.stage)));
        return made.get(key) as T;
      },
      evaluate: (question) => this.#ask(question),
      mayDecline: () => !this.#hasSentRows,
      checkCancelled: () => this.#checkCancelled(),
      scratchFile: () => `${this.#request.task.scratch}-${this.#scratchFiles++}`,
      atEnd: (cleanUp) => void this.#cleanUps.push(cleanUp),
    };
  }

  #checkCancelled(): void {
    if (Atomics.load(this.#request.flags, CANCELLED) !== 0) throw cancelled();
  }

  /** Blocks, as the operators cannot wait in any other way. */
  #ask(question: Question): readonly Scalar[] {
    const { flags, lookups } = this.#request;
    Atomics.store(flags, ANSWERED, 0);
    lookups?.postMessage(question);
    Atomics.wait(flags, ANSWERED, 0);
    const answer: Answer = lookups && receiveMessageOnPort(lookups)?.message;
    if (!answer) throw cancelled();
    return answer;
  }
}
