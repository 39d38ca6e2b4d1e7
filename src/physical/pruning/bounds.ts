import type { Attribute, Expr } from '../../plan/expression.js';
import { allOf, attributesOf, MIRRORED } from '../../plan/expression-tree.js';
import type { KnownValues, RowFilter } from '../../plan/source.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';

export type Knowledge = (column: Attribute) => KnownValues | undefined;

export function exactly(value: Scalar): KnownValues {
  return value === null ? { allNull: true } : { min: value, max: value, nulls: 0 };
}

const NEGATED: Readonly<Record<string, string>> = { '<': '>=', '<=': '>', '>': '<=', '>=': '<', '=': '<>' };

/** A test of one column against constants. */
export interface ColumnTest {
  readonly column: Attribute;
  readonly operator: string;
  readonly values: readonly Scalar[];
}

export function columnTest(expr: Expr): ColumnTest | undefined {
  if (expr.kind === 'attribute' && expr.type.kind === 'boolean') return { column: expr, operator: '=', values: [true] };
  if (expr.kind !== 'call') return undefined;
  const mirrored = MIRRORED.get(expr.name);
  if (!mirrored && !['in', 'isnull', 'isnotnull'].includes(expr.name)) return undefined;
  const isBackwards = mirrored !== undefined && expr.args[0]?.kind === 'literal';
  const [column, ...others] = isBackwards ? expr.args.toReversed() : expr.args;
  if (column?.kind !== 'attribute' || !others.every((other) => other.kind === 'literal')) return undefined;
  return { column, operator: isBackwards ? mirrored : expr.name, values: others.map((other) => other.value) };
}

function mayCompare({ min, max, allNull }: KnownValues, operator: string, value: Scalar): boolean {
  if (allNull || value === null) return false;
  const low = min === undefined || min === null ? -1 : compareScalars(min, value);
  const high = max === undefined || max === null ? 1 : compareScalars(max, value);
  switch (operator) {
    case '=':
      return low <= 0 && high >= 0;
    case '<>':
      return low !== 0 || high !== 0;
    case '<':
      return low < 0;
    case '<=':
      return low <= 0;
    case '>':
      return high > 0;
    default:
      return high >= 0;
  }
}

function mayTest({ operator, values }: ColumnTest, known: KnownValues, outcome: boolean): boolean {
  const [value = null] = values;
  if (operator === 'isnull' || operator === 'isnotnull' || (operator === '<=>' && value === null)) {
    return outcome === (operator !== 'isnotnull') ? known.nulls !== 0 : !known.allNull;
  }
  if (operator === '<=>')
    return outcome ? mayCompare(known, '=', value) : known.nulls !== 0 || mayCompare(known, '<>', value);
  if (operator === 'in') {
    return outcome
      ? values.some((item) => mayCompare(known, '=', item))
      : values.every((item) => mayCompare(known, '<>', item));
  }
  return mayCompare(known, outcome ? operator : (NEGATED[operator] ?? operator), value);
}

/**
 * Prepares a check of whether a predicate may give `outcome` for some row. NULL is neither outcome, which is why
 * NOT asks about `false` instead of negating the answer.
 */
export function mayGive(predicate: Expr, outcome = true): (knowledge: Knowledge) => boolean {
  if (predicate.kind === 'literal') return () => predicate.value === outcome;
  if (predicate.kind === 'call' && ['and', 'or', 'not'].includes(predicate.name)) {
    const checks = predicate.args.map((arg) => mayGive(arg, predicate.name === 'not' ? !outcome : outcome));
    const needsAll = (predicate.name === 'and') === outcome;
    return (knowledge) =>
      needsAll ? checks.every((check) => check(knowledge)) : checks.some((check) => check(knowledge));
  }
  const test = columnTest(predicate);
  if (!test) return () => true;
  return (knowledge) => {
    const known = knowledge(test.column);
    return !known || mayTest(test, known, outcome);
  };
}

/** Whether `mayGive` is exact once every column's value is known. */
export function isDecidable(predicate: Expr): boolean {
  if (predicate.kind === 'call' && ['and', 'or', 'not'].includes(predicate.name))
    return predicate.args.every(isDecidable);
  return predicate.kind === 'literal' || columnTest(predicate) !== undefined;
}

/** A scan's filters, for a source to skip parts of its files by. */
export function rowFilterOf(filters: readonly Expr[]): RowFilter | undefined {
  if (filters.length === 0) return undefined;
  const mayMatch = mayGive(allOf(filters));
  return {
    columns: filters.flatMap(attributesOf).map(({ name }) => name),
    mayMatch: (known) => mayMatch(({ name }) => known(name)),
  };
}
