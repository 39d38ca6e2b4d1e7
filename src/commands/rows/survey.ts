// The first pass of a change. It reads only the columns that conditions use, and learns which files to rewrite.
import { sumOf } from '../../collections/lists.js';
import { UnshuffleError } from '../../errors/error.js';
import { resolveAggregate } from '../../functions/index.js';
import { splitCondition } from '../../physical/join-keys.js';
import { type Expr, literal, newAttribute } from '../../plan/expression.js';
import { predicate } from '../../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../../plan/logical.js';
import { filterBy } from '../../plan/plan-building.js';
import { type Clause, clausesOf, type RowChange } from '../../plan/row-change.js';
import type { DataFile } from '../../plan/source.js';
import { BIGINT, INT } from '../../values/types.js';
import type { StatementContext } from '../context.js';
import {
  int,
  type Matching,
  matchedTargetRows,
  pairs,
  takingClauses,
  unmatchedSourceRows,
  unmatchedTargetRows,
} from './matching.js';
import type { NumberedFiles } from './target.js';

/** How many rows of a file, or of the source alone, take a clause or none. */
interface Count {
  readonly file: DataFile | undefined;
  readonly clause: Clause | undefined;
  readonly rows: number;
}

export interface Survey {
  readonly updated: number;
  readonly deleted: number;
  readonly inserted: number;
  /** The files that have a changed row, and those of them that keep some row. */
  readonly replaced: readonly DataFile[];
  readonly rewritten: readonly DataFile[];
  /** The files with a row that the source matches, changed or not. */
  readonly matched: readonly DataFile[];
  /** How many of the source's rows were seen, which is all of them if the change inserts. */
  readonly sourceRows: number;
  /** Whether some target row has several matches, and is deleted. */
  readonly hasRepeatedMatches: boolean;
  /** How many rows the new files must hold, if the old ones were counted. */
  readonly rowsToWrite: number | undefined;
}

const total = (counts: readonly Count[]): number => sumOf(counts, ({ rows }) => rows);
const filesIn = (counts: readonly Count[]): DataFile[] => [...new Set(counts.flatMap(({ file }) => file ?? []))];

function counting(input: LogicalPlan, keys: readonly Expr[], { functions }: StatementContext): LogicalPlan {
  const groups = keys.map((value) => ({ attribute: newAttribute('key', value.type), value }));
  const value = resolveAggregate('count', [int(1)], { distinct: false, ignoreNulls: false }, functions);
  return { kind: 'aggregate', input, groups, aggregates: [{ attribute: newAttribute('rows', BIGINT), value }] };
}

async function count(
  rows: Matching | undefined,
  change: RowChange,
  files: NumberedFiles,
  context: StatementContext,
): Promise<Count[]> {
  if (!rows) return [];
  const clauses = clausesOf(change);
  const plan = counting(rows.plan, [rows.file ?? literal(null, INT), rows.clause], context);
  return (await context.evaluate(plan)).map(([file, clause, number]) => ({
    file: file === null ? undefined : files.files[Number(file)],
    clause: clauses[Number(clause)],
    rows: Number(number),
  }));
}

/** The plans that find the source's rows with their matches, and the target's rows that change without one. */
export function searches(change: RowChange, files: NumberedFiles): { ofSource?: Matching; ofTarget?: Matching } {
  const { source, on, notMatched, notMatchedBySource } = change;
  return {
    ofSource:
      source &&
      (on ? pairs(change, files, notMatched.length > 0 ? 'right' : 'inner') : unmatchedSourceRows(change, files)),
    ofTarget: notMatchedBySource.length > 0 ? takingClauses(unmatchedTargetRows(change, files), change) : undefined,
  };
}

/** Whether any row of these files bears on the change. */
export async function concerns(change: RowChange, files: NumberedFiles, context: StatementContext): Promise<boolean> {
  const { ofSource, ofTarget } = searches(change, files);
  for (const rows of [change.on && ofSource, ofTarget])
    if (filesIn(await count(rows, change, files, context)).length > 0) return true;
  return false;
}

/** Whether ON's keys tell the source's rows apart, so that no target row can have two matches. Keys that could raise an error are left out. */
async function hasUniqueKeys({ on, target, source }: RowChange, context: StatementContext): Promise<boolean> {
  const keys = splitCondition(on, target, source ? outputOf(source) : [])
    .keys.map(({ right }) => right)
    .filter((key) => (key.kind === 'cast' && key.mode === 'try' ? key.input : key).kind === 'attribute');
  if (!source || keys.length === 0) return false;
  const groups = counting(source, keys, context);
  const repeated = filterBy(groups, [predicate('>', outputOf(groups).at(-1) as Expr, literal(1n, BIGINT))]);
  const [row] = await context.evaluate(counting(repeated, [], context));
  return Number(row?.[0]) === 0;
}

function repeatedMatch(table: string): UnshuffleError {
  return new UnshuffleError(
    'MERGE_CARDINALITY_VIOLATION',
    `Multiple source rows match one row of ${table}, so it is unclear which should change it. Nothing was written. Keep one source row for each key, with dropDuplicates or row_number().`,
  );
}

export async function survey(change: RowChange, files: NumberedFiles, context: StatementContext): Promise<Survey> {
  const { ofSource, ofTarget } = searches(change, files);
  const found = await count(ofSource, change, files, context);
  let matches = found.filter(({ file }) => file);
  const matched = filesIn(matches);
  let hasRepeatedMatches = false;
  const forbidsRepeats = matched.length > 0 && change.matched.length + change.notMatchedBySource.length > 0;
  // A small source is quicker to check than the table is to read again. Only a change that inserts has counted all of it.
  const isSmall = change.notMatched.length > 0 && total(found) < sumOf(matched, ({ rows = 0 }) => rows) / 4;
  if (forbidsRepeats && !(isSmall && (await hasUniqueKeys(change, context)))) {
    const narrowed = files.only(matched);
    const distinct = await count(matchedTargetRows(change, narrowed), change, narrowed, context);
    hasRepeatedMatches = total(distinct) < total(matches);
    const [first] = change.matched;
    if (hasRepeatedMatches && (first?.kind !== 'delete' || first.condition)) throw repeatedMatch(files.name);
    if (hasRepeatedMatches) matches = distinct;
  }
  const counts = [...matches, ...found.filter(({ file }) => !file), ...(await count(ofTarget, change, files, context))];
  const of = (kind: Clause['kind']): Count[] => counts.filter(({ clause }) => clause?.kind === kind);
  const deletedFrom = new Map<DataFile | undefined, number>();
  for (const { file, rows } of of('delete')) deletedFrom.set(file, rows + (deletedFrom.get(file) ?? 0));
  const rowsLeft = (file: DataFile): number => (file.rows ?? Number.NaN) - (deletedFrom.get(file) ?? 0);
  const replaced = filesIn([...of('update'), ...of('delete')]);
  const rowsToWrite = sumOf(replaced, rowsLeft) + total(of('insert'));
  return {
    updated: total(of('update')),
    deleted: total(of('delete')),
    inserted: total(of('insert')),
    replaced,
    rewritten: replaced.filter((file) => rowsLeft(file) !== 0),
    matched,
    sourceRows: change.on ? total(found) : 0,
    hasRepeatedMatches,
    rowsToWrite: Number.isNaN(rowsToWrite) ? undefined : rowsToWrite,
  };
}
