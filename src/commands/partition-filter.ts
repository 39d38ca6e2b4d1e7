import { hasCode, UnshuffleError } from '../errors/error.js';
import type { Source } from '../plan/source.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { Query } from '../plan/syntax/query.js';
import type { Scalar } from '../values/scalars.js';
import { findField, INT } from '../values/types.js';

const POSITION = 'partition position';

/** Exactly which partitions pass a filter, found by running it over a table of their values. */
export async function filterPartitions(
  { name, schema, layout }: Source,
  where: ExprSyntax,
  partitions: readonly (readonly Scalar[])[],
  evaluate: (query: Query) => Promise<Scalar[][]>,
): Promise<boolean[]> {
  const columns = layout.partitionBy.flatMap((column) => findField(schema, column) ?? []);
  const data = {
    schema: [{ name: POSITION, type: INT }, ...columns],
    rows: partitions.map((values, i) => [i, ...values]),
  };
  const from: Query = { kind: 'filter', input: { kind: 'local', data }, condition: where };
  try {
    const passed = new Set(
      (await evaluate({ kind: 'select', from, items: [{ kind: 'name', parts: [POSITION] }], ordinals: false })).flat(),
    );
    return partitions.map((_, i) => passed.has(i));
  } catch (error) {
    if (!hasCode(error, 'UNRESOLVED_COLUMN')) throw error;
    const allowed = layout.partitionBy.join(', ') || 'it has none';
    throw new UnshuffleError(
      'NON_PARTITION_COLUMN',
      `This filter may use only the partition columns of ${name}: ${allowed}.`,
      { cause: error },
    );
  }
}
