import type { Command } from 'commander';
import { UnshuffleError } from '../../errors/error.js';
import { quoteIdentifier, type Schema, type Session } from '../../index.js';
import { parseTableName } from '../../sql/index.js';
import { examples } from '../flags.js';
import { type RowType, rowTypesText } from '../row-types.js';
import { type Action, withSession } from '../run.js';
import { findTarget, targetSql } from '../targets.js';
import { print } from '../terminal.js';

interface Table {
  readonly name: string;
  readonly sql: string;
}

async function everyTable(spark: Session, action: Action): Promise<Table[]> {
  const show = <T>(sql: string): Promise<T[]> => spark.execute<T>(sql, undefined, action);
  const tables: Table[] = [];
  for (const { namespace } of await show<{ namespace: string }>('SHOW DATABASES')) {
    for (const { tableName } of await show<{ tableName: string }>(`SHOW TABLES IN ${quoteIdentifier(namespace)}`)) {
      const name = namespace === 'default' ? tableName : `${namespace}.${tableName}`;
      tables.push({ name, sql: [namespace, tableName].map(quoteIdentifier).join('.') });
    }
  }
  return tables;
}

async function schemaOf(spark: Session, { name, sql }: Table, action: Action): Promise<Schema> {
  try {
    const schema = await spark.table(sql).schema(action);
    // Only a stored table knows which of its columns are NOT NULL. Anything else has been read without fault by now.
    const table = await spark.engine.table?.(parseTableName(sql)).catch(() => undefined);
    return table?.schema ?? schema;
  } catch (error) {
    if (!(error instanceof UnshuffleError)) throw error;
    throw new UnshuffleError(error.code, `Cannot give the type of ${name}. ${error.message}`, { cause: error });
  }
}

async function printTypes(spark: Session, names: readonly string[], action: Action): Promise<void> {
  const tables = names.length === 0 ? await everyTable(spark, action) : [];
  for (const name of new Set(names)) tables.push({ name, sql: targetSql(await findTarget(spark, name, action)) });
  if (tables.length === 0) throw new UnshuffleError('TABLE_OR_VIEW_NOT_FOUND', 'There are no tables or views.');
  const types: RowType[] = [];
  for (const table of tables) types.push({ table: table.name, schema: await schemaOf(spark, table, action) });
  await print(rowTypesText(types));
}

export function addTypes(program: Command): void {
  program
    .command('types')
    .summary("print TypeScript types for the tables' rows")
    .description("Prints a TypeScript interface for each table and view, to be used as in spark.table<Rides>('rides').")
    .argument('[tables...]', 'tables, views or folders (default: all in the warehouse)')
    .addHelpText('after', examples('types > src/tables.ts', 'types rides sales.orders'))
    .action((names: string[], _flags: object, command: Command) =>
      withSession(command, (spark, action) => printTypes(spark, names, action)),
    );
}
