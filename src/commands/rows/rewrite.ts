// The second pass of a change: the rows of the new files, and those of the change feed.
import { keptValue } from '../../analysis/index.js';
import { partition } from '../../collections/lists.js';
import { type FunctionContext, resolveScalar } from '../../functions/index.js';
import { splitCondition } from '../../physical/join-keys.js';
import { type Attribute, type Expr, literal, newAttribute } from '../../plan/expression.js';
import { anyOf, predicate, sameExpr } from '../../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../../plan/logical.js';
import { appendColumns, filterBy } from '../../plan/plan-building.js';
import { type Clause, clausesOf, type RowChange } from '../../plan/row-change.js';
import type { DataFile } from '../../plan/source.js';
import { MB } from '../../text/bytes.js';
import { BOOLEAN, type Field, isFloating, STRING } from '../../values/types.js';
import {
  choose,
  int,
  isNotTrue,
  type Matching,
  matchedTargetRows,
  NO_CLAUSE,
  pairs,
  takingClauses,
  unmatchedSourceRows,
  unmatchedTargetRows,
} from './matching.js';
import type { Survey } from './survey.js';
import type { NumberedFiles } from './target.js';

export interface Rewrite {
  readonly change: RowChange;
  readonly files: NumberedFiles;
  readonly functions: FunctionContext;
  /** For EXPLAIN, which would otherwise repeat one plan for each large file. */
  readonly inOnePlan?: boolean;
}

/** What the rewrite needs to know of a survey. */
export type Outline = Pick<Survey, 'rewritten' | 'matched' | 'inserted' | 'sourceRows'>;

const LARGE_FILE_BYTES = 4 * MB;

const CHANGE_TYPES = {
  update: ['update_preimage', 'update_postimage'],
  delete: ['delete'],
  insert: ['insert'],
} as const;

const text = (value: string): Expr => literal(value, STRING);
const ofKind = ({ clauses }: Matching, kind: Clause['kind']): Clause[] => clauses.filter((each) => each.kind === kind);
const distinct = (files: readonly DataFile[]): DataFile[] => [...new Set(files)];
const uncast = (expr: Expr): Expr => (expr.kind === 'cast' ? expr.input : expr);

function withClauseColumn(rows: Matching): Matching {
  if (rows.clause.kind === 'literal') return rows;
  const attribute = newAttribute('clause', rows.clause.type);
  return { ...rows, plan: appendColumns(rows.plan, [{ attribute, value: rows.clause }]), clause: attribute };
}

function takes(rows: Matching, clauses: readonly Clause[], change: RowChange): Expr {
  const numbers = clauses.map((clause) => clausesOf(change).indexOf(clause));
  if (rows.clause.kind === 'literal') return literal(numbers.includes(Number(rows.clause.value)), BOOLEAN);
  if (clauses.length === rows.clauses.length) return predicate('>', rows.clause, int(NO_CLAUSE));
  return anyOf(numbers.map((number) => predicate('=', rows.clause, int(number))));
}

function project(input: LogicalPlan, columns: readonly Field[], values: readonly Expr[]): LogicalPlan {
  const items = columns.map(({ name, type }, i) => ({ attribute: newAttribute(name, type), value: values[i] as Expr }));
  return { kind: 'project', input, items };
}

function oldValue({ file }: Matching, field: Field, { change, functions }: Rewrite): Expr {
  return keptValue(file ? change.target : [], field, functions);
}

function newValue(rows: Matching, field: Field, rewrite: Rewrite): Expr {
  const position = rewrite.change.schema.indexOf(field);
  const branches: { clauses: Clause[]; result: Expr }[] = [];
  for (const clause of rows.clauses) {
    const result = clause.values[position];
    if (!result) continue;
    const same = branches.find((branch) => sameExpr(branch.result, result));
    if (same) same.clauses.push(clause);
    else branches.push({ clauses: [clause], result });
  }
  return choose(
    branches.map(({ clauses, result }) => ({ when: takes(rows, clauses, rewrite.change), result })),
    oldValue(rows, field, rewrite),
  );
}

/**
 * The source's value for a column that ON equates with it, if no clause gives the column any other. Every row then stays
 * in the bucket where it was joined. Not for a DOUBLE, where -0.0 equals 0.0 and would replace it.
 */
function unchangedKey(rows: Matching, field: Field, { change }: Rewrite): Expr | undefined {
  const position = change.schema.indexOf(field);
  const column = change.target.find(({ name }) => name === field.name);
  if (!change.source || !column || isFloating(field.type) || field.type.kind !== column.type.kind) return undefined;
  const { keys } = splitCondition(change.on, change.target, outputOf(change.source));
  return keys.find(({ left, right, nullSafe }) => {
    const keeps = ({ kind, values: { [position]: value } }: Clause): boolean =>
      value ? sameExpr(uncast(value), uncast(right)) : kind !== 'insert';
    return !nullSafe && sameExpr(left, column) && rows.clauses.every(keeps);
  })?.right;
}

/** What is left of some rows. If `rewritten` is given, a target row is left only if its file is among the first so many. */
function remaining(matching: Matching, rewrite: Rewrite, rewritten?: number): LogicalPlan {
  const { change, files, functions } = rewrite;
  const [only, another] = matching.clauses;
  const olds = change.schema.map((field) => oldValue(matching, field, rewrite));
  if (!change.on && only?.kind === 'delete' && only.condition && !another)
    return project(filterBy(matching.plan, [isNotTrue(only.condition)]), change.schema, olds);

  const rows = withClauseColumn(matching);
  const { file } = rows;
  const [inserts, deletes] = [ofKind(rows, 'insert'), ofKind(rows, 'delete')];
  const tests: Expr[] = deletes.length > 0 ? [predicate('not', takes(rows, deletes, change))] : [];
  if (inserts.at(-1)?.condition)
    tests.push(anyOf([takes(rows, inserts, change), ...(file ? [predicate('isnotnull', file)] : [])]));
  if (file && rewritten !== undefined)
    tests.push(predicate('coalesce', predicate('<', file, int(rewritten)), literal(true, BOOLEAN)));
  const values = change.schema.map((field, i) => {
    const value = newValue(rows, field, rewrite);
    const key = file && files.layout.bucketing?.columns.includes(field.name) && unchangedKey(rows, field, rewrite);
    if (!key) return value;
    if (inserts.length === 0) return olds[i] as Expr;
    const either = resolveScalar('coalesce', [olds[i] as Expr, key], functions);
    // This always holds, but it makes a new key that is too large for its column fail.
    if (key.kind === 'cast' && key.mode === 'try') tests.push(predicate('<=>', value, either));
    return either;
  });
  return project(filterBy(rows.plan, tests), change.schema, values);
}

/**
 * Large files are rewritten one by one. Written together they would become one, and lose the narrow bounds that a sort
 * or ZORDER gave each. The source is joined anew for each, so it must be small beside them.
 */
function batchesOf({ rewritten, sourceRows }: Outline, { files, inOnePlan }: Rewrite): (readonly DataFile[])[] {
  const [large, small] = partition(rewritten, ({ bytes, rows = 0 }) => bytes >= LARGE_FILE_BYTES && rows >= sourceRows);
  const { bucketing, clusterBy } = files.layout;
  const batches =
    inOnePlan || bucketing || clusterBy.length > 0 ? [rewritten] : [...large.map((file) => [file]), small];
  return batches.filter((batch) => batch.length > 0);
}

/** The rows that replace those of the changed files. Each plan gets files of its own. */
export function newRows(found: Outline, rewrite: Rewrite): LogicalPlan[] {
  const { rewritten, matched, inserted } = found;
  const { change, files } = rewrite;
  const of = (rows: Matching): LogicalPlan => remaining(rows, rewrite);
  // One join gives each bucket one file. It reads every file with a match, or a row that matches in one which stays would pass for new.
  if (change.on && files.layout.bucketing && inserted > 0 && rewritten.length > 0) {
    const read = distinct([...rewritten, ...matched]);
    const limit = read.length > rewritten.length ? rewritten.length : undefined;
    return [remaining(pairs(change, files.only(read), 'full'), rewrite, limit)];
  }
  const kept = batchesOf(found, rewrite).map((batch) =>
    of(change.on ? pairs(change, files.only(batch), 'left') : unmatchedTargetRows(change, files.only(batch))),
  );
  const added = inserted > 0 ? [of(unmatchedSourceRows(change, files.only(matched)))] : [];
  if (change.on || added.length === 0 || kept.length === 0) return [...kept, ...added];
  const output = change.schema.map(({ name, type }) => newAttribute(name, type));
  return [...kept.slice(0, -1), { kind: 'union', inputs: [...kept.slice(-1), ...added], output }];
}

function feedOf(matching: Matching, changeType: string, rewrite: Rewrite): LogicalPlan {
  const { change, functions } = rewrite;
  const rows = withClauseColumn(matching);
  const after = change.schema.map((field) => ({
    attribute: newAttribute(field.name, field.type),
    value: newValue(rows, field, rewrite),
  }));
  const branches = rows.clauses.map((clause) => ({
    when: takes(rows, [clause], change),
    result: resolveScalar('array', CHANGE_TYPES[clause.kind].map(text), functions),
  }));
  const element: Attribute = newAttribute(changeType, STRING);
  const input = appendColumns(filterBy(rows.plan, [predicate('>', rows.clause, int(NO_CLAUSE))]), after);
  const array = choose(branches, literal(null, { kind: 'array', element: STRING }));
  const when = predicate('=', element, text(CHANGE_TYPES.update[0]));
  const values = after.map(({ attribute }) =>
    choose([{ when, result: oldValue(rows, attribute, rewrite) }], attribute),
  );
  const generated: LogicalPlan = { kind: 'generate', input, array, element, outer: false };
  return project(generated, [...change.schema, element], [...values, element]);
}

/** Each changed row, with the kind of change in one more column. An updated row comes twice, as it was and as it is. */
export function changedRows(found: Survey, changeType: string, rewrite: Rewrite): LogicalPlan[] {
  const { change } = rewrite;
  const files = rewrite.files.only(distinct([...found.replaced, ...found.matched]));
  // A random value follows its row's place in a join, so these joins are those of `newRows` wherever one can be drawn.
  const isJoined = change.on !== undefined && !found.hasRepeatedMatches;
  const hasUnmatched = !isJoined && change.notMatchedBySource.length > 0;
  const parts = [
    ...(change.on ? [isJoined ? pairs(change, files, 'left') : matchedTargetRows(change, files)] : []),
    ...(hasUnmatched ? [takingClauses(unmatchedTargetRows(change, files), change)] : []),
    ...(found.inserted > 0 ? [unmatchedSourceRows(change, files)] : []),
  ];
  return parts.map((rows) => feedOf(rows, changeType, rewrite));
}
