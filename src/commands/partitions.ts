import { UnshuffleError } from '../errors/error.js';
import { cast } from '../functions/index.js';
import { newAttribute } from '../plan/expression.js';
import { outputOf } from '../plan/logical.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { Options } from '../plan/syntax/query.js';
import type { PartitionSpec } from '../plan/syntax/statement.js';
import { optionValue } from '../settings/options.js';
import { refuseDuplicates } from '../tables/layout/check.js';
import { partitionKey } from '../tables/partition-groups.js';
import type { Replaced, StagedFile, Table } from '../tables/table.js';
import type { Scalar } from '../values/scalars.js';
import { type Field, findField, STRING } from '../values/types.js';
import { listed } from './columns.js';
import type { StatementContext } from './context.js';

/** A partition column that a PARTITION clause gives a value. */
export interface FixedPartition extends Field {
  readonly depth: number;
  readonly value: Scalar;
}

export function partitionFields({ schema, layout }: Pick<Table, 'schema' | 'layout'>): Field[] {
  return layout.partitionBy.flatMap((name) => findField(schema, name) ?? []);
}

/** As in Spark, the value goes through its text, so `year = '2019'` and `code = 7` both work. */
async function partitionValue(value: ExprSyntax, { name, type }: Field, context: StatementContext): Promise<Scalar> {
  const input = await context.analyze({ kind: 'select', items: [value], ordinals: false });
  const items = outputOf(input).map((given) => ({
    attribute: newAttribute(name, type),
    value: cast(
      given.type.kind === type.kind ? given : cast(given, STRING, context.functions),
      type,
      context.functions,
    ),
  }));
  return (await context.evaluate({ kind: 'project', input, items }))[0]?.[0] ?? null;
}

export async function fixedPartitions(
  spec: PartitionSpec,
  table: Pick<Table, 'name' | 'schema' | 'layout'>,
  context: StatementContext,
): Promise<FixedPartition[]> {
  refuseDuplicates(
    spec.map(({ column }) => column),
    'the PARTITION clause',
    'DUPLICATE_KEY',
  );
  const fields = partitionFields(table);
  const fixed: FixedPartition[] = [];
  for (const { column, value } of spec) {
    const field = findField(fields, column);
    if (!field) {
      const known = fields.length > 0 ? `is partitioned by ${listed(fields)}` : 'has no partitions';
      throw new UnshuffleError(
        'PARTITIONS_NOT_FOUND',
        `\`${column}\` cannot be in a PARTITION clause: ${table.name} ${known}.`,
      );
    }
    if (value)
      fixed.push({ ...field, depth: fields.indexOf(field), value: await partitionValue(value, field, context) });
  }
  return fixed;
}

/** The values of a PARTITION clause that must give one for each of its columns. */
export async function namedPartition(
  spec: PartitionSpec,
  table: Pick<Table, 'name' | 'schema' | 'layout'>,
  context: StatementContext,
): Promise<FixedPartition[]> {
  const fixed = await fixedPartitions(spec, table, context);
  if (fixed.length === spec.length) return fixed;
  throw new UnshuffleError(
    'INVALID_SQL_SYNTAX',
    'Give each column of the PARTITION clause a value, as in PARTITION (year = 2019).',
  );
}

export function within(fixed: readonly FixedPartition[]): (partition: readonly Scalar[]) => boolean {
  const key = partitionKey(fixed.map(({ value }) => value));
  return (partition) => partitionKey(fixed.map(({ depth }) => partition[depth] ?? null)) === key;
}

/** Replaces the partitions that have these values, or with none the whole table. */
export function replaceWithin(fixed: readonly FixedPartition[]): Replaced {
  return fixed.length > 0 ? { kind: 'partitions', test: within(fixed) } : { kind: 'partitions' };
}

/** Dynamic overwrite: replaces only the partitions that get new rows. */
export function replaceWritten(added: readonly StagedFile[]): Replaced {
  const written = new Set(added.map(({ partition }) => partitionKey(partition)));
  return { kind: 'partitions', test: (partition) => written.has(partitionKey(partition)) };
}

export function overwritesDynamically(options: Options, { environment }: StatementContext): boolean {
  const mode = optionValue(options, 'partitionOverwriteMode');
  return (mode ?? environment.settings.value('spark.sql.sources.partitionOverwriteMode')) === 'dynamic';
}
