import type { ExprSyntax } from '../../plan/syntax/expression.js';
import type { Grouping } from '../../plan/syntax/query.js';
import { errorAt } from '../errors.js';

type KeySet = readonly ExprSyntax[];

const MAX_SETS = 4096;

function checkCount(count: number): void {
  if (count <= MAX_SETS) return;
  throw errorAt('QUERY_TOO_LARGE', `GROUP BY makes more than ${MAX_SETS} grouping sets. List those that you need.`);
}

export function rollupOf(groups: readonly KeySet[]): KeySet[] {
  checkCount(groups.length + 1);
  return [...groups.map((_, dropped) => groups.slice(0, groups.length - dropped).flat()), []];
}

export function cubeOf(groups: readonly KeySet[]): KeySet[] {
  return productOf(groups.map((group) => [group, []]));
}

/** Every way to take one set from each list: `GROUP BY a, ROLLUP(b)` is `(a, b), (a)`. */
export function productOf(lists: readonly (readonly KeySet[])[]): KeySet[] {
  checkCount(lists.reduce((count, list) => count * list.length, 1));
  return lists.reduce<KeySet[]>((sets, list) => sets.flatMap((set) => list.map((more) => [...set, ...more])), [[]]);
}

/** The same text for two expressions that differ only in place and in the case of names. */
function fingerprint(expr: ExprSyntax): string {
  return JSON.stringify(expr, (field, value) => {
    if (field === 'at' || field === 'owner') return undefined;
    if (field === 'parts') return value.map((part: string) => part.toLowerCase());
    return typeof value === 'bigint' ? String(value) : value;
  });
}

export const sameSyntax = (a: ExprSyntax, b: ExprSyntax): boolean => fingerprint(a) === fingerprint(b);

/** `declared` are the keys listed before GROUPING SETS, which come first in `grouping_id()`. */
export function groupingSets(keySets: readonly KeySet[], declared: KeySet = []): Grouping {
  checkCount(keySets.length);
  const keys: ExprSyntax[] = [];
  const positions = new Map<string, number>();
  const positionOf = (key: ExprSyntax): number => {
    const print = fingerprint(key);
    const position = positions.get(print) ?? keys.push(key) - 1;
    positions.set(print, position);
    return position;
  };
  declared.forEach(positionOf);
  return { kind: 'sets', keys, sets: keySets.map((set) => [...new Set(set.map(positionOf))]) };
}
