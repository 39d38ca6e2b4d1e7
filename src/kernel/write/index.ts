import type { Attribute } from '../../plan/expression.js';
import type { Context } from '../context.js';
import { inKeyOrder } from '../keys/runs.js';
import { FileWriter } from '../parquet/file-writer.js';
import { type Batch, type Batches, slice } from '../vectors/vector.js';
import { BlockReader } from './blocks.js';
import { ExternalSort } from './external-sort.js';
import { scatter } from './scatter.js';
import type { FileFormat, FileTarget, WriteSink, Written, WrittenFile } from './sinks.js';

const [GROUP_SHARE, MAX_GROUP_BYTES] = [1 / 12, 2 ** 25];

/** Writes rows, in the order that they come, to one file after another. */
function writeFiles(
  rows: Batches,
  output: readonly Attribute[],
  { columns, sortBy, isCompressed, fileBytes }: FileFormat,
  { path, rowsPerFile, metadata }: FileTarget,
  context: Context,
): WrittenFile[] {
  const { heap } = context;
  const names = columns.map(({ name }) => name);
  const stored = columns.map(({ position }) => output[position] as Attribute);
  const sorting = sortBy.map((position) => columns.findIndex((column) => column.position === position));
  const sortedBy = sorting.includes(-1) ? sorting.slice(0, sorting.indexOf(-1)) : sorting;
  // A file's size is known only where a row group ends.
  const groupBytes = Math.min(MAX_GROUP_BYTES, heap.memory.bytes.length * GROUP_SHARE, fileBytes / 2);
  const files: WrittenFile[] = [];
  const nextPath = (): string => `${path}-${files.length}`;
  let writer: FileWriter | undefined;
  context.atEnd(() => writer?.close());
  const finish = (): void => {
    if (!writer) return;
    writer.finish();
    const bounds = new Map(writer.bounds().map((found, i) => [names[i] as string, found]));
    files.push({ localPath: nextPath(), rows: writer.rows, bytes: writer.bytes, bounds });
    writer = undefined;
  };
  for (const batch of rows) {
    context.checkCancelled();
    for (let from = 0; from < batch.count; ) {
      writer ??= new FileWriter(nextPath(), stored, heap, { names, isCompressed, groupBytes, sortedBy, metadata });
      const to = Math.min(batch.count, from + rowsPerFile - writer.rows);
      writer.append(slice(batch, from, to));
      if (writer.rows === rowsPerFile || writer.bytes >= fileBytes) finish();
      from = to;
    }
  }
  finish();
  return files;
}

function* checkingOrder(rows: Batches, keys: readonly Attribute[], { heap }: Context): Generator<Batch> {
  for (const { batch } of inKeyOrder(rows, keys, heap)) yield batch;
}

/** Does with a task's rows, whose columns are `output`, what a table's writer asks. */
export function write(rows: Batches, output: readonly Attribute[], sink: WriteSink, context: Context): Written {
  if (sink.kind === 'scatter') return { groups: scatter(rows, output, sink, context), files: [] };
  const { format } = sink;
  const keys = format.sortBy.map((position) => output[position] as Attribute);
  const isSorted = sink.kind === 'files' && sink.isSorted;
  const sorter = keys.length > 0 && !isSorted ? new ExternalSort({ keys, columns: output }, context) : undefined;
  const writeGroup = (input: Batches, target: FileTarget): WrittenFile[] => {
    const sorted = sorter?.sort(input) ?? (keys.length > 0 ? checkingOrder(input, keys, context) : input);
    return writeFiles(sorted, output, format, target, context);
  };
  if (sink.kind === 'files') return { groups: [], files: [writeGroup(rows, sink.target)] };
  const reader = new BlockReader(output, context);
  return { groups: [], files: sink.groups.map(({ chains, target }) => writeGroup(reader.read(chains), target)) };
}
