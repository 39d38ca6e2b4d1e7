import { UnshuffleError } from '../errors/error.js';
import { schemaOf } from '../plan/logical.js';
import type { Query } from '../plan/syntax/query.js';
import type { CreateView } from '../plan/syntax/statement.js';
import type { UsedNames } from '../tables/catalog/catalog.js';
import { alreadyExists } from '../tables/catalog/warehouse.js';
import { refuseDuplicates } from '../tables/layout/check.js';
import type { Schema } from '../values/types.js';
import { listed } from './columns.js';
import type { StatementContext } from './context.js';
import { claimName } from './destination.js';

/** Whether a query was typed in the CREATE VIEW statement. Spark is more lenient with a DataFrame, which has no position. */
function isTyped(query: Query): boolean {
  return 'at' in query && query.at !== undefined;
}

/** Analyses a view's query, and gives its columns and the views that it looks up. */
async function checkQuery(
  { query, columns, temporary }: CreateView,
  context: StatementContext,
): Promise<{ schema: Schema } & UsedNames> {
  const { result: plan, ...used } = await context.catalog.watchingNames(() => context.analyze(query));
  const schema = schemaOf(plan);
  if (columns && columns.length !== schema.length) {
    throw new UnshuffleError(
      'CREATE_VIEW_COLUMN_ARITY_MISMATCH',
      `The view lists ${columns.length} columns, but its query gives ${listed(schema)}. List one name for each.`,
    );
  }
  if (columns || !temporary || isTyped(query))
    refuseDuplicates(columns ?? schema.map(({ name }) => name), "the view's columns");
  return { schema, ...used };
}

/** For something that is to last, and so cannot depend on this session's names. */
export function refuseTemporary(name: string, { views, temporaryFunctions: [routine] }: UsedNames): void {
  const view = views.find(({ id }) => !id);
  if (!view && !routine) return;
  const used = view ? `view \`${view.name}\` that it reads` : `function \`${routine?.name}\` that it calls`;
  const message = `\`${name}\` would outlive the temporary ${used}. Make both temporary, or neither.`;
  throw new UnshuffleError('INVALID_TEMP_OBJ_REFERENCE', message);
}

function recursive(name: string): UnshuffleError {
  return new UnshuffleError('RECURSIVE_VIEW', `The view \`${name}\` would read itself. Give the new one another name.`);
}

async function createTemporaryView(command: CreateView, context: StatementContext): Promise<void> {
  const { temporaryViews, currentDatabase } = context.catalog;
  if (command.view.length !== 1) {
    throw new UnshuffleError(
      'TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS',
      `A temporary view is in no database. Name it ${command.view.at(-1)}.`,
    );
  }
  const name = command.view.join().toLowerCase();
  const old = temporaryViews.get(name);
  if (old && command.ifExists === 'ignore') return;
  if (old && command.ifExists === 'error') {
    throw new UnshuffleError(
      'TEMP_TABLE_OR_VIEW_ALREADY_EXISTS',
      `The temporary view \`${name}\` exists. Replace it, or choose another name.`,
    );
  }
  const { schema, views } = await checkQuery(command, context);
  // A DataFrame looks up no view that it has captured, so it may take the name of one.
  if (old && views.includes(old)) throw recursive(name);
  const { query } = command;
  const { parameters } = context;
  temporaryViews.set(name, {
    kind: 'view',
    name,
    query,
    columns: command.columns,
    schema,
    keepsTypes: isTyped(query),
    isTemporary: true,
    notes: command.notes,
    parameters,
    database: currentDatabase,
    timeZone: context.functions.timeZone,
  });
}

export async function createView(command: CreateView, context: StatementContext): Promise<void> {
  const { query, columns, ifExists } = command;
  if (command.temporary || query.kind !== 'sql') return createTemporaryView(command, context);
  const { id, named, taken } = await claimName(command.view, context);
  if (taken && ifExists === 'ignore') return;
  if (taken && ifExists === 'error') throw alreadyExists(named.name);
  if (taken && named.kind !== 'view') {
    throw new UnshuffleError(
      'EXPECT_VIEW_NOT_TABLE',
      `\`${named.name}\` is a table. Drop it first, or choose another name.`,
    );
  }
  // A lasting view is stored as its text alone, so that must stand without the statement's parameters.
  const { schema, ...used } = await checkQuery({ ...command, query: { ...query, parameters: {} } }, context);
  refuseTemporary(named.name, used);
  if (used.views.some(({ name }) => name === named.name)) throw recursive(named.name);
  const { warehouse, currentDatabase } = context.catalog;
  const entry = {
    kind: 'view',
    text: query.text,
    columns,
    schema,
    notes: command.notes,
    database: currentDatabase,
    timeZone: context.functions.timeZone,
  } as const;
  await warehouse.register(id, entry, ifExists === 'replace');
}
