// Carries out a change: surveys the table, writes the new files, commits, and begins again if a rival was in the way.
import { setTimeout } from 'node:timers/promises';
import { sumOf } from '../../collections/lists.js';
import { hasCode, UnshuffleError } from '../../errors/error.js';
import type { LogicalPlan } from '../../plan/logical.js';
import { sourcesOf, subqueryPlansOf } from '../../plan/plan-tree.js';
import { expressionsOfChange, type RowChange } from '../../plan/row-change.js';
import type { Options } from '../../plan/syntax/query.js';
import { mayReadFrom } from '../../storage/identity.js';
import { sameLayout } from '../../tables/layout/change.js';
import type { Replaced, StagedFile, Table, TableDefinition } from '../../tables/table.js';
import { STRING, sameType, structOf } from '../../values/types.js';
import { byName } from '../columns.js';
import { blamingDrop, commitWrite, targetOf } from '../commit.js';
import type { StatementContext } from '../context.js';
import { define } from '../definitions.js';
import { fileIdentity } from '../rivals.js';
import { evaluatedOnce } from './evaluate-once.js';
import { withTargetTypes } from './matching.js';
import { changedRows, newRows } from './rewrite.js';
import { concerns, type Survey, survey } from './survey.js';
import { NumberedFiles } from './target.js';

/** Each round of a race has a winner, so this many writers of one row all land. */
const MAX_ATTEMPTS = 24;
const MAX_PAUSE_MS = 250;

/** A statement, resolved against one version of its table. */
export interface Prepared {
  readonly operation: string;
  readonly table: Table;
  readonly options: Options;
  readonly change: RowChange;
  /** The table's newest version. */
  reopen(): Promise<Table | undefined>;
  /** Refuses a source that will not do, once its rows are settled. */
  checkSource?(source: LogicalPlan): Promise<void>;
}

const sameColumns = (a: Pick<Table, 'schema'>, b: Pick<Table, 'schema'>): boolean =>
  sameType(structOf(a.schema), structOf(b.schema));

const isSameShape = (a: Table, b: Table): boolean =>
  a.id === b.id && sameColumns(a, b) && sameLayout(a.layout, b.layout);

export function definitionAfter({ schema }: RowChange, table: Table, context: StatementContext): TableDefinition {
  if (sameColumns({ schema }, table)) return table;
  return define({ schema, layout: table.layout, properties: table.properties }, table.format, context);
}

/** What a change reads besides the rows that it may change. */
function otherPlans(change: RowChange): LogicalPlan[] {
  return [...(change.source ? [change.source] : []), ...expressionsOfChange(change).flatMap(subqueryPlansOf)];
}

/** Lends `work` the change with its source settled, for as long as that runs. */
export async function withSettled<T>(
  { change, table }: Pick<Prepared, 'change' | 'table'>,
  context: StatementContext,
  work: (change: RowChange) => Promise<T>,
): Promise<T> {
  const folders: { remove(): Promise<void> }[] = [];
  const store = (plan: LogicalPlan): Promise<LogicalPlan> => {
    const folder = context.environment.database.scratch.folder();
    folders.push(folder);
    return context.store(plan, folder.path);
  };
  try {
    return await work(withTargetTypes(await evaluatedOnce(change, table, store)));
  } finally {
    await Promise.all(folders.map((folder) => folder.remove()));
  }
}

/** Whether rivals have taken away a file that the survey found rows in, or added one in which it would have. */
async function wouldDiffer(
  change: RowChange,
  { files, found }: { files: NumberedFiles; found: Survey },
  newest: Table,
  context: StatementContext,
): Promise<boolean> {
  const surveyed = new Set(files.files.map(fileIdentity));
  const present = new Set<string>();
  const added = new NumberedFiles(newest, async (selector, signal) => {
    const listing = await newest.list(selector, signal);
    for (const file of listing.files) present.add(fileIdentity(file));
    return { ...listing, files: listing.files.filter((file) => !surveyed.has(fileIdentity(file))) };
  });
  if (await concerns(change, added, context)) return true;
  return [...found.replaced, ...found.matched].some((file) => !present.has(fileIdentity(file)));
}

async function attempt(
  prepared: Prepared,
  change: RowChange,
  table: Table,
  context: StatementContext,
): Promise<Survey> {
  const { operation, options } = prepared;
  const files = new NumberedFiles(table);
  const found = await survey(change, files, context);
  const definition = definitionAfter(change, table, context);
  const addsRows = found.updated + found.inserted > 0;
  if (!addsRows && found.deleted === 0 && definition === table && options.txnappid === undefined) return found;

  const rewrite = { change, files, functions: context.functions };
  const rows = newRows(found, rewrite);
  const replaced = (added: readonly StagedFile[]): Replaced => {
    const written = sumOf(added, (file) => file.rows);
    if (written === (found.rowsToWrite ?? written)) return { kind: 'files', files: found.replaced, edit: { addsRows } };
    const message = `The ${operation} of ${table.name} should have written ${found.rowsToWrite} rows, but wrote ${written}, so it was stopped.`;
    throw new UnshuffleError('INTERNAL_ERROR', message);
  };
  // Where only whole files come and go, they say what changed.
  const changeType = found.rewritten.length > 0 ? table.changeTypeColumn : undefined;
  const feed = changeType && { ...definition, schema: [...definition.schema, { name: changeType, type: STRING }] };
  const isEmptied =
    rows.length === 0 && table.layout.partitionBy.length === 0 && files.files.length === found.replaced.length;
  const plans: LogicalPlan[] = isEmptied ? [{ kind: 'values', rows: [], output: change.target }] : rows;
  await commitWrite(
    targetOf(table),
    {
      operation,
      definition,
      plan: plans.map((plan) => byName(plan, definition, context)),
      mayAddNoFile: !isEmptied,
      changes: feed ? changedRows(found, changeType, rewrite).map((plan) => byName(plan, feed, context)) : undefined,
      replaced,
      options,
      reads: {
        plans: otherPlans(prepared.change),
        wouldDiffer: async (newest) =>
          !isSameShape(table, newest) || wouldDiffer(change, { files, found }, newest, context),
      },
    },
    context,
  );
  return found;
}

/**
 * After a lost race the change runs again on the same source rows. It is prepared anew only if it must be: where the
 * table's columns changed, or where the source came from the table, and so would undo the rival's work.
 */
export async function applyChange(prepare: () => Promise<Prepared>, context: StatementContext): Promise<Survey> {
  let attempts = 0;
  for (;;) {
    const prepared = await prepare();
    const { location } = prepared.table;
    const readsTable = otherPlans(prepared.change)
      .flatMap(sourcesOf)
      .some((source) => mayReadFrom(source.location, location));
    const done = await withSettled(prepared, context, async (change) => {
      if (change.source) await prepared.checkSource?.(change.source);
      for (let table = prepared.table; ; ) {
        try {
          return await attempt(prepared, change, table, context);
        } catch (failure) {
          const error = await blamingDrop(failure, table, context);
          if (++attempts === MAX_ATTEMPTS || !hasCode(error, 'CONCURRENT_MODIFICATION')) throw error;
        }
        await setTimeout(Math.random() * Math.min(MAX_PAUSE_MS, 2 ** attempts));
        context.signal?.throwIfAborted();
        const newest = readsTable ? undefined : await prepared.reopen();
        if (!newest || !isSameShape(table, newest)) return undefined;
        table = newest;
      }
    });
    if (done) return done;
  }
}
