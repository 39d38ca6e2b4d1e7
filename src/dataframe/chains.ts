import { LONGEST_PLAIN_CHAIN } from '../sql/index.js';

interface Link<T> {
  readonly operator: string;
  readonly left: T;
  readonly right: T;
  readonly length: number;
}

const links = new WeakMap<object, Link<object>>();

/**
 * Adds one operand to a chain of an associative operator. Once the chain is long it grows as a balanced tree, so that
 * `frames.reduce((a, b) => a.union(b))` over thousands of frames stays within the limit on depth.
 */
export function extendChain<T extends object>(operator: string, chain: T, operand: T, join: (a: T, b: T) => T): T {
  const linkOf = (node: T) => (links.get(node)?.operator === operator ? (links.get(node) as Link<T>) : undefined);
  const lengthOf = (node: T): number => linkOf(node)?.length ?? 1;
  const last = linkOf(chain);
  const [left, right] =
    last && last.length >= LONGEST_PLAIN_CHAIN && lengthOf(last.left) > lengthOf(last.right)
      ? [last.left, extendChain(operator, last.right, operand, join)]
      : [chain, operand];
  const joined = join(left, right);
  links.set(joined, { operator, left, right, length: lengthOf(left) + lengthOf(right) });
  return joined;
}
