import { unsupported } from '../errors/error.js';
import { NO_LAYOUT } from '../plan/layout.js';
import type { CreateTableLike } from '../plan/syntax/statement.js';
import { copiedProperties } from '../settings/properties.js';
import { parseFormat } from '../tables/formats.js';
import type { StatementContext } from './context.js';
import { createTable } from './create-table.js';
import { subjectOf } from './subject.js';
import { tableOptions, tableProperties } from './table-options.js';

/** CREATE TABLE ... LIKE: an empty table with another's columns, layout and options, or with a view's columns. */
export async function createTableLike({ like, ...given }: CreateTableLike, context: StatementContext): Promise<void> {
  const { named, source, schema } = await subjectOf(like, context);
  const foreign = schema.find((field) => field.unreadableType);
  if (foreign) throw unsupported(`Copying the column ${foreign.name}, of type ${foreign.unreadableType},`);
  const format = parseFormat(given.format ?? source?.format ?? 'parquet');
  const isAlike = named.kind === 'table' && source?.format === format;
  await createTable(
    {
      ...given,
      kind: 'createTable',
      format,
      columns: source?.declaredSchema ?? schema,
      layout: source?.layout ?? NO_LAYOUT,
      options: { ...(isAlike && tableOptions(named, source)), ...given.options },
      properties: { ...(isAlike && copiedProperties(tableProperties(named, source), format)), ...given.properties },
    },
    context,
  );
}
