import type { Layout } from '../plan/layout.js';
import { tableFormat } from '../tables/formats.js';
import { checkLayout, checkSchema } from '../tables/layout/check.js';
import type { TableDefinition } from '../tables/table.js';
import { findField, type Schema } from '../values/types.js';
import type { StatementContext } from './context.js';
import { partitionFields } from './partitions.js';

/** Checks a table's new columns and layout. As in Spark, a Parquet table's partition columns move to the end. */
export function define(
  given: {
    readonly schema: Schema;
    readonly layout: Layout;
    readonly properties?: TableDefinition['properties'] | undefined;
  },
  format: string,
  { environment }: StatementContext,
): TableDefinition {
  const { schema, properties = {} } = given;
  checkSchema(schema);
  const layout = checkLayout(given.layout, schema, format, environment.settings);
  if (!tableFormat(format).isPlainFolder) return { schema, layout, properties };
  const partitions = partitionFields({ schema, layout });
  const stored = schema.filter(({ name }) => !findField(partitions, name));
  return { schema: [...stored, ...partitions], layout, properties };
}
