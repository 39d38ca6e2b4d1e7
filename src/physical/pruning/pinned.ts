import { bucketOf } from '../../hashing/index.js';
import type { Expr } from '../../plan/expression.js';
import type { Source } from '../../plan/source.js';
import type { Scalar } from '../../values/scalars.js';
import { columnTest } from './bounds.js';

const MAX_COMBINATIONS = 100_000;

/** A Set compares BINARY by identity, so for that type the shorter list has to do. */
function inBoth(a: readonly Scalar[], b: readonly Scalar[]): readonly Scalar[] {
  const [few, many] = a.length <= b.length ? [a, b] : [b, a];
  const others = new Set(many);
  return few.filter((value) => (typeof value === 'object' && value !== null) || others.has(value));
}

/** The only values that a predicate lets a column take. `id = 7` pins one; `id > 7` and `id = 7 OR x` pin none. */
export function pinnedValues(predicate: Expr, column: string): readonly Scalar[] | undefined {
  if (predicate.kind === 'call' && (predicate.name === 'and' || predicate.name === 'or')) {
    const pins = predicate.args.map((arg) => pinnedValues(arg, column));
    const known = pins.filter((values) => values !== undefined);
    if (predicate.name === 'and') return known.length > 0 ? known.reduce(inBoth) : undefined;
    return known.length === pins.length ? known.flat() : undefined;
  }
  const test = columnTest(predicate);
  if (test?.column.name !== column) return undefined;
  if (test.operator === 'isnull') return [null];
  if (test.operator === '<=>') return test.values;
  return test.operator === '=' || test.operator === 'in' ? test.values.filter((value) => value !== null) : undefined;
}

/** The buckets that can hold a matching row. Hashing loses order, so every bucket column must be pinned. */
export function pinnedBuckets(predicate: Expr, { layout: { bucketing }, schema }: Source): Set<number> | undefined {
  if (!bucketing) return undefined;
  let keys: (readonly Scalar[])[] = [[]];
  for (const column of bucketing.columns) {
    const values = pinnedValues(predicate, column);
    if (!values || keys.length * values.length > MAX_COMBINATIONS) return undefined;
    keys = keys.flatMap((key) => values.map((value) => [...key, value]));
  }
  const types = bucketing.columns.flatMap((column) => schema.find(({ name }) => name === column)?.type ?? []);
  return new Set(keys.map((key) => bucketOf([...key], types, bucketing.count)));
}
