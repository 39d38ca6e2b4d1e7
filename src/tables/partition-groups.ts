import type { Scalar } from '../values/scalars.js';
import type { TableFile } from './table.js';

/** Tells, for each of some partitions, whether it is wanted. */
export type PartitionTest = (partitions: readonly (readonly Scalar[])[]) => Promise<readonly boolean[]>;

/** Text that tells partitions of the same columns apart. As in Spark, -0.0 and 0.0 are two, though they are equal. */
export function partitionKey(partition: readonly Scalar[]): string {
  return JSON.stringify(
    partition.map((value) => (value === null ? null : Object.is(value, -0) ? '-0' : String(value))),
  );
}

export const partitionOfFile = (file: TableFile): string => file.partitionId ?? partitionKey(file.partition);

/** Items in groups of equal keys, in the order in which the keys first appear. */
export function groupsBy<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** The files of the wanted partitions. Each partition is asked about once. */
export async function filterByPartition<F extends { readonly partition: readonly Scalar[] }>(
  files: readonly F[],
  test: PartitionTest,
): Promise<F[]> {
  const groups = groupsBy(files, (file) => partitionKey(file.partition));
  const wanted = await test(groups.map(([first]) => first.partition));
  return groups.filter((_, index) => wanted[index]).flat();
}
