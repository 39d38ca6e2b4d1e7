import { mapConcurrently } from '../../collections/map-concurrently.js';
import { Declined } from '../../kernel/faults.js';
import { type Scan, type ScanInput, scansOf } from '../../kernel/program.js';
import type { KernelPlan } from '../../physical/kernel/program.js';
import { rowFilterOf } from '../../physical/pruning/bounds.js';
import { filesOf, type Leaf, type Task } from '../../physical/stages/graph.js';
import type { DataFile, Read } from '../../plan/source.js';
import type { Run } from '../run.js';

export interface OpenInputs {
  readonly inputs: readonly ScanInput[];
  release(): Promise<void>;
}

/** Makes a task's files ready for the kernel. With `relocate` it looks for each anew, as `Source.read` says. */
export async function openInputs(
  { program, leaves }: KernelPlan,
  task: Task,
  run: Run,
  relocate: boolean,
): Promise<OpenInputs> {
  const reads: Read[] = [];
  const release = async (): Promise<void> => void (await Promise.all(reads.map((read) => read.release())));
  const open = async ({ output }: Scan, leaf: Leaf): Promise<ScanInput> => {
    const range = task.inputs.get(leaf)?.rows;
    const rows = range && ([range.from, range.to] as const);
    const parts = task.parts?.flatMap(({ inputs }, part) => inputs.get(leaf)?.files.map(() => part) ?? []) ?? [];
    if (leaf.kind === 'materialized') {
      return {
        columns: output.map(({ id }) => ({
          kind: 'stored',
          name: `f${leaf.output.findIndex((column) => column.id === id)}`,
        })),
        files: filesOf(leaf, task).map(({ path }, i) => ({
          path,
          localPath: path,
          partition: [],
          sorted: false,
          rows,
          part: parts[i],
        })),
      };
    }
    const files = filesOf(leaf, task) as readonly DataFile[];
    const { source } = leaf.origin;
    // A range of rows is counted from the start of the whole file.
    const filter = rows ? undefined : rowFilterOf(leaf.filters);
    const read = await source.read(files, {
      columns: output.map(({ name }) => name),
      filter,
      signal: run.signal,
      relocate,
    });
    reads.push(read);
    if (!read.parquet)
      throw new Declined(
        `${source.name} has ${read.obstacle ?? 'files whose values must be converted, or rows that are marked as deleted'}`,
      );
    const { columns, files: local } = read.parquet;
    return {
      columns,
      files: local.map((file, i) => ({ ...file, sorted: files[i]?.sorted === true, rows, part: parts[i] })),
    };
  };
  try {
    const inputs: ScanInput[] = [];
    await mapConcurrently(scansOf(program.root), { concurrency: leaves.length }, async (scan) => {
      inputs[scan.input] = await open(scan, leaves[scan.input] as Leaf);
    });
    return { inputs, release };
  } catch (error) {
    await release();
    throw error;
  }
}
