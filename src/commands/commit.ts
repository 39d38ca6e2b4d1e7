import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { sumOf } from '../collections/lists.js';
import { hasCode, UnshuffleError, unsupported } from '../errors/error.js';
import type { Progress } from '../plan/action.js';
import { NO_LAYOUT } from '../plan/layout.js';
import { type LogicalPlan, schemaOf } from '../plan/logical.js';
import { sourcesOf } from '../plan/plan-tree.js';
import type { Options } from '../plan/syntax/query.js';
import { invalidOptions, optionValue } from '../settings/options.js';
import { isSamePlace, mayReadFrom } from '../storage/identity.js';
import { diskError } from '../storage/local.js';
import { joinPath } from '../storage/paths.js';
import { madeByRival } from '../tables/catalog/warehouse.js';
import { tableReplaced } from '../tables/drop.js';
import { openTable, tableFormat } from '../tables/formats.js';
import { keepPublications } from '../tables/publications.js';
import type { RowBuckets } from '../tables/row-source.js';
import {
  type Alteration,
  addsRows,
  type Replaced,
  type StagedFile,
  type Table,
  type TableDefinition,
  type Txn,
} from '../tables/table.js';
import { writeFiles } from '../tables/write/index.js';
import { checkConstraints } from './constraints.js';
import type { StatementContext } from './context.js';
import { readsOtherFiles } from './rivals.js';

/** A table, or where one is to be made. */
export interface Target {
  readonly name: string;
  readonly location: string;
  readonly format: string;
  /** Opened before the query was analysed, so that a commit in between counts as a conflict. */
  readonly table?: Table | undefined;
}

export interface Write {
  readonly operation: string;
  readonly definition: TableDefinition;
  /** The rows to add, with exactly the definition's columns. Each of several plans gets files of its own. */
  readonly plan?: LogicalPlan | readonly LogicalPlan[] | undefined;
  readonly replaced?: ((added: readonly StagedFile[]) => Replaced) | undefined;
  readonly options?: Options | undefined;
  /** Otherwise a plain folder gets a file even for no rows, so that other programs can tell its columns. */
  readonly mayAddNoFile?: boolean | undefined;
  /** Rows for the table's change feed: its columns, and then its `changeTypeColumn`. */
  readonly changes?: readonly LogicalPlan[] | undefined;
  /** What the write rests on, where `plan` does not show it: other plans, and a test of the table's newest version. */
  readonly reads?: { readonly plans: readonly LogicalPlan[]; wouldDiffer(newest: Table): Promise<boolean> } | undefined;
  readonly alteration?: Alteration | undefined;
}

export function targetOf(table: Table): Target {
  return { name: table.name, location: table.location, format: table.format, table };
}

/** A DROP takes a write's input and staging away under it, so whatever then goes wrong is put down to that. */
export async function blamingDrop(error: unknown, table: Table, { environment }: StatementContext): Promise<unknown> {
  if (hasCode(error, 'METADATA_CHANGED') || table.id === undefined) return error;
  const now = await openTable(table.location, { name: table.name, forWriting: true }, environment).catch(() => table);
  return now?.id === table.id ? error : tableReplaced(table);
}

function txnOf(options: Options): Txn | undefined {
  const [appId, version] = [optionValue(options, 'txnAppId'), optionValue(options, 'txnVersion')];
  if (appId !== undefined && version !== undefined) return { appId, version };
  if (appId === undefined && version === undefined) return undefined;
  throw invalidOptions('txnAppId and txnVersion go together. Give both, or neither.');
}

function bucketsOf({ schema, layout: { bucketing } }: TableDefinition): RowBuckets | undefined {
  const positionOf = (column: string): number => schema.findIndex(({ name }) => name === column);
  return bucketing && { columns: bucketing.columns.map(positionOf), count: bucketing.count };
}

/** Whether rivals' commits changed what a write read. */
async function collides(
  { name, location }: Target,
  { plan, reads }: Write,
  context: StatementContext,
): Promise<boolean> {
  try {
    const newest = await openTable(location, { name }, context.environment);
    if (!newest) return true;
    for (const read of reads?.plans ?? [plan ?? []].flat())
      if (await readsOtherFiles(read, newest, context)) return true;
    return (await reads?.wouldDiffer(newest)) ?? false;
  } catch (error) {
    // What cannot be compared counts as changed.
    if (!(error instanceof UnshuffleError) || context.signal?.aborted) throw error;
    return true;
  }
}

/** Stages a write's files and commits them, or leaves the table as it was. */
export async function commitWrite(target: Target, write: Write, context: StatementContext): Promise<void> {
  const { name, location, format, table } = target;
  const { operation, options = {} } = write;
  const plans = [write.plan ?? []].flat();
  const { environment, signal, onProgress } = context;
  const txn = txnOf(options);
  if (txn && table?.hasCommitted(txn)) return;
  const definition = table
    ? keepPublications({ name, operation, before: table, after: write.definition }, environment.settings)
    : write.definition;
  const { schema, layout, properties } = definition;
  const settings = {
    maxRecordsPerFile: optionValue(options, 'maxRecordsPerFile'),
    compression: optionValue(options, 'compression')?.toLowerCase(),
    schema,
    layout,
    format,
    signal,
    onProgress,
    activity: `writing ${name}`,
  };
  const { create, isPlainFolder, title } = tableFormat(format);
  if (!create) throw unsupported(`Writing to the ${title} table ${name}`);
  const atLeastOneFile = isPlainFolder && operation !== 'APPEND' && !write.mayAddNoFile;
  const transaction = await (table ? table.begin() : create(location, environment));
  const { stagingFolder } = transaction;
  // A rival may make the table and drop it again, which takes the staged files too. The writer might make their folder anew.
  const witness = joinPath(stagingFolder, '.begun');
  let isBegun = false;
  try {
    if (!table)
      await writeFile(witness, '').catch(
        (error) => hasCode(error, 'ENOENT') || Promise.reject(diskError('write to', location, error)),
      );
    isBegun = true;
    const written: StagedFile[] = [];
    for (const [index, plan] of plans.entries()) {
      const report = ({ activity, fraction }: Progress) =>
        onProgress?.({ activity, fraction: (index + fraction) / plans.length });
      const how = { ...settings, onProgress: onProgress && report, stagingFolder, atLeastOneFile };
      written.push(
        ...(await context.withRows(plan, (rows) => writeFiles(rows, how, environment), bucketsOf(definition))),
      );
    }
    const sources = plans.flatMap(sourcesOf);
    // Appends are left for OPTIMIZE, which clusters many of them together.
    const clusters = layout.clusterBy.length > 0 && (!table || write.replaced);
    const optimizer = clusters ? await import('../tables/optimize/index.js') : undefined;
    const added = (await optimizer?.clusterStaged(written, { ...settings, stagingFolder }, environment)) ?? written;
    signal?.throwIfAborted();
    if (!table && !existsSync(witness)) throw madeByRival(name);
    const replaced = write.replaced?.(added) ?? { kind: 'nothing' };
    if (table && addsRows(replaced)) await checkConstraints(table, definition, added, context);
    const changeFiles: StagedFile[] = [];
    for (const changes of write.changes ?? []) {
      const feed = {
        ...settings,
        schema: schemaOf(changes),
        layout: { ...NO_LAYOUT, partitionBy: layout.partitionBy },
        stagingFolder,
      };
      changeFiles.push(...(await context.withRows(changes, (rows) => writeFiles(rows, feed, environment))));
    }
    signal?.throwIfAborted();
    const version = await transaction.commit({
      operation,
      definition: { schema, layout, properties },
      added,
      replaced,
      changeFiles,
      collides: () => collides(target, write, context),
      readTable: write.reads !== undefined || sources.some((source) => mayReadFrom(source.location, location)),
      alteration: write.alteration,
      readFrom: sources.filter((source) => isSamePlace(source.location, location)),
      txn,
    });
    context.onWrite?.({ version, rows: sumOf(added, ({ rows }) => rows), files: added.length });
  } catch (error) {
    if (table) throw await blamingDrop(error, table, context);
    const wasTaken = hasCode(error, 'CONCURRENT_MODIFICATION') || (isBegun && !existsSync(witness));
    throw wasTaken ? madeByRival(name) : error;
  } finally {
    await transaction.close();
  }
}
