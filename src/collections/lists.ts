/** Joins one or more items into a tree of the least depth, keeping their order. */
export function balance<T>(items: readonly T[], combine: (left: T, right: T) => T): T {
  if (items.length === 1) return items[0] as T;
  const half = Math.ceil(items.length / 2);
  return combine(balance(items.slice(0, half), combine), balance(items.slice(half), combine));
}

export function partition<T>(items: readonly T[], test: (item: T) => boolean): [passed: T[], failed: T[]] {
  const groups: [T[], T[]] = [[], []];
  for (const item of items) groups[test(item) ? 0 : 1].push(item);
  return groups;
}

export function sumOf<T>(items: readonly T[], measure: (item: T) => number): number {
  return items.reduce((sum, item) => sum + measure(item), 0);
}
