import { type Bound, MAX_RANGE_VALUES, type Range } from '../../kernel/program.js';
import { storageOf } from '../../kernel/vectors/vector.js';
import type { Attribute, Expr } from '../../plan/expression.js';
import { attributesOf, conjunctsOf, MIRRORED } from '../../plan/expression-tree.js';
import { compareScalars, type Scalar } from '../../values/scalars.js';
import { type DataType, isDatetime, isIntegral, sameType } from '../../values/types.js';
import { pinnedValues } from '../pruning/pinned.js';

export const hasBounds = (type: DataType): boolean => isIntegral(type) || isDatetime(type) || type.kind === 'string';

const boundOf = (value: Scalar): Bound =>
  typeof value === 'string' ? new TextEncoder().encode(value) : BigInt(value as bigint | number);

function rangeOf(name: string | undefined, [column, other]: readonly Expr[]): Range | undefined {
  if (column?.kind !== 'attribute' || other?.kind !== 'literal' || other.value === null) return undefined;
  const isNarrowDecimal = column.type.kind === 'decimal' && storageOf(column.type) === 'integer';
  if (!hasBounds(column.type) && !(isNarrowDecimal && sameType(column.type, other.type))) return undefined;
  if (name === '<' || name === '<=') return { column, max: boundOf(other.value) };
  return name === '>' || name === '>=' ? { column, min: boundOf(other.value) } : undefined;
}

function pinnedRange(term: Expr, column: Attribute | undefined): Range | undefined {
  const pinned = column && hasBounds(column.type) ? pinnedValues(term, column.name) : undefined;
  if (!column || !pinned || pinned.includes(null)) return undefined;
  const values = pinned.map(boundOf).sort(compareScalars);
  return { column, min: values[0], max: values.at(-1), values: values.length > MAX_RANGE_VALUES ? undefined : values };
}

/** The ranges of columns that a filter keeps to, by which a scan skips row groups, pages and rows. */
export function rangesOf(filter: Expr): Range[] {
  return conjunctsOf(filter).flatMap((term) =>
    term.kind === 'call'
      ? (rangeOf(term.name, term.args) ??
        rangeOf(MIRRORED.get(term.name), term.args.toReversed()) ??
        pinnedRange(term, attributesOf(term)[0]) ??
        [])
      : [],
  );
}
