// The join of a change's target and source, and the clause that each of its rows takes.
import { unsupported } from '../../errors/error.js';
import { splitCondition } from '../../physical/join-keys.js';
import { type Attribute, type Expr, literal, newAttribute, type Subquery } from '../../plan/expression.js';
import { allOf, anyOf, mapOperands, predicate } from '../../plan/expression-tree.js';
import { type Join, type JoinType, type LogicalPlan, type Named, outputOf } from '../../plan/logical.js';
import { appendColumns, filterBy, idsOf, ONE_ROW } from '../../plan/plan-building.js';
import { type Clause, clausesOf, type RowChange } from '../../plan/row-change.js';
import { usesOnly } from '../../rules/traversal.js';
import { BOOLEAN, INT, isIntegral } from '../../values/types.js';
import type { NumberedFiles } from './target.js';

export const NO_CLAUSE = -1;

/** Rows of the target, of the source, or of both. */
export interface Matching {
  readonly plan: LogicalPlan;
  /** The number of the target row's file. It is NULL where there is no such row, and absent if there never is. */
  readonly file?: Attribute | undefined;
  /** The clauses that a row may take, and the number of the one that it does. */
  readonly clauses: readonly Clause[];
  readonly clause: Expr;
}

const TRUE = literal(true, BOOLEAN);
const WIDTHS = ['tinyint', 'smallint', 'int', 'bigint'];

export const int = (value: number): Expr => literal(value, INT);

/** A CASE, or just a value where no test is needed. */
export function choose(branches: readonly { when: Expr | undefined; result: Expr }[], otherwise: Expr): Expr {
  const tested: { when: Expr; result: Expr }[] = [];
  const ending = (last: Expr): Expr =>
    tested.length === 0 ? last : { kind: 'case', branches: tested, otherwise: last, type: otherwise.type };
  for (const { when = TRUE, result } of branches) {
    if (when.kind !== 'literal') tested.push({ when, result });
    else if (when.value) return ending(result);
  }
  return ending(otherwise);
}

function firstOf(clauses: readonly Clause[], change: RowChange): Expr {
  const all = clausesOf(change);
  const branches = clauses.map((clause) => ({ when: clause.condition, result: int(all.indexOf(clause)) }));
  return choose(branches, int(NO_CLAUSE));
}

/** `CAST(t.id AS BIGINT) = s.id` would hash the table's INT keys anew. A source value that is no INT matches none anyway. */
export function withTargetTypes(change: RowChange): RowChange {
  if (!change.source || !change.on) return change;
  const { keys, residual } = splitCondition(change.on, change.target, outputOf(change.source));
  const terms = keys.map(({ left, right, nullSafe }) => {
    const stored = left.kind === 'cast' ? left.input : left;
    const isWidened = isIntegral(stored.type) && WIDTHS.indexOf(stored.type.kind) < WIDTHS.indexOf(left.type.kind);
    if (nullSafe || !isWidened) return predicate(nullSafe ? '<=>' : '=', left, right);
    return predicate('=', stored, { kind: 'cast', input: right, type: stored.type, mode: 'try' });
  });
  return { ...change, on: allOf([...terms, ...residual]) };
}

/** An outer join's condition can hold no subquery, so each becomes a column of the side that it depends on. */
function joined(type: JoinType, left: LogicalPlan, right: LogicalPlan, on: Expr | undefined): Join {
  const side = (plan: LogicalPlan) => ({ ids: idsOf(outputOf(plan)), added: [] as Named[] });
  const sides = [side(left), side(right)] as const;
  const hoist = (expr: Expr): Expr => {
    if (expr.kind !== 'subquery') return mapOperands(expr, hoist);
    const owner = sides.find(({ ids }) => usesOnly(expr, ids));
    if (!owner)
      throw unsupported('A subquery in ON that uses both the table and the source', 'Move it to a WHEN clause.');
    const attribute = newAttribute('subquery', expr.type);
    owner.added.push({ attribute, value: expr });
    return attribute;
  };
  const condition = on && hoist(on);
  return {
    kind: 'join',
    type,
    left: appendColumns(left, sides[0].added),
    right: appendColumns(right, sides[1].added),
    condition,
  };
}

/** Whether ON equates each of the target's bucket columns with a value of the source. */
function hasBucketKey({ on, target, source }: RowChange, { layout }: NumberedFiles): boolean {
  const { keys } = splitCondition(on, target, source ? outputOf(source) : []);
  const isKey = (name: string): boolean =>
    keys.some(({ left, nullSafe }) => !nullSafe && left.kind === 'attribute' && left.name === name);
  return layout.bucketing?.columns.every(isKey) ?? false;
}

/** The target's rows and their matches. As in a join, `type` says which rows with no match come too. */
export function pairs(change: RowChange, files: NumberedFiles, type: 'inner' | 'left' | 'right' | 'full'): Matching {
  const { scan, file } = files.scan(change.target);
  const present = newAttribute('present', BOOLEAN);
  const source = appendColumns(change.source ?? ONE_ROW, [{ attribute: present, value: TRUE }]);
  const alone = [
    ...(type === 'right' || type === 'full' ? [{ absent: file, clauses: change.notMatched }] : []),
    ...(type === 'left' || type === 'full' ? [{ absent: present, clauses: change.notMatchedBySource }] : []),
  ];
  // These rows are to be written. A broadcast would keep them off the kernel, which merges them in order into their files.
  const rightHint = type === 'left' && hasBucketKey(change, files) ? 'merge' : undefined;
  return {
    plan: { ...joined(type, scan, source, change.on), rightHint },
    file,
    clauses: [...change.matched, ...alone.flatMap(({ clauses }) => clauses)],
    clause: choose(
      alone.map(({ absent, clauses }) => ({ when: predicate('isnull', absent), result: firstOf(clauses, change) })),
      firstOf(change.matched, change),
    ),
  };
}

/** Each target row that has a match, once. The clause is right only if the first one takes every match. */
export function matchedTargetRows(change: RowChange, files: NumberedFiles): Matching {
  const { scan, file } = files.scan(change.target);
  const plan = joined('semi', scan, change.source ?? ONE_ROW, change.on);
  return { plan, file, clauses: change.matched, clause: int(0) };
}

export function unmatchedTargetRows(change: RowChange, files: NumberedFiles): Matching {
  const { source, on, notMatchedBySource: clauses } = change;
  const { scan, file } = files.scan(change.target);
  return {
    plan: source && on ? joined('anti', scan, source, on) : scan,
    file,
    clauses,
    clause: firstOf(clauses, change),
  };
}

export function unmatchedSourceRows(change: RowChange, files: NumberedFiles): Matching {
  const { source = ONE_ROW, on, notMatched: clauses } = change;
  const plan = on ? joined('anti', source, files.scan(change.target).scan, on) : source;
  return { plan, clauses, clause: firstOf(clauses, change) };
}

/** Keeps the rows that take a clause, by a filter that can skip files. The clauses must all be of one kind. */
export function takingClauses(rows: Matching, change: RowChange): Matching {
  const conditions = rows.clauses.flatMap(({ condition }) => condition ?? []);
  if (conditions.length < rows.clauses.length) return rows;
  const all = clausesOf(change);
  const branches = rows.clauses.map((clause, i) => ({
    when: i < conditions.length - 1 ? clause.condition : undefined,
    result: int(all.indexOf(clause)),
  }));
  return { ...rows, plan: filterBy(rows.plan, [anyOf(conditions)]), clause: choose(branches, int(NO_CLAUSE)) };
}

/** The IN or EXISTS that a condition is, if it is no more than that. */
export function subqueryTestIn(condition: Expr): Subquery | undefined {
  const [first, fallback, extra] = condition.kind === 'call' && condition.name === 'coalesce' ? condition.args : [];
  const test = first && fallback?.kind === 'literal' && fallback.value === false && !extra ? first : condition;
  return test.kind === 'subquery' && test.test !== 'scalar' ? test : undefined;
}

/** True where a condition is false or NULL. An IN or EXISTS is negated in the form that becomes an anti join. */
export function isNotTrue(condition: Expr): Expr {
  const test = subqueryTestIn(condition);
  if (!test) return predicate('not', predicate('coalesce', condition, literal(false, BOOLEAN)));
  const columns = outputOf(test.plan);
  const equalities = test.values.map((value, i) => predicate('=', value, columns[i] ?? value));
  return predicate('not', { ...test, test: 'exists', values: [], plan: filterBy(test.plan, equalities) });
}
