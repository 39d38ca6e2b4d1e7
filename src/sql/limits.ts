import type { UnshuffleError } from '../errors/error.js';
import type { Position } from '../plan/syntax/expression.js';
import { errorAt } from './errors.js';

/** Every later stage walks plans by recursion, so this bound is what keeps them all within the stack. */
export const MAX_DEPTH = 256;
/** Of tokens in a statement, and of nodes in a plan. */
export const MAX_SIZE = 1_000_000;

export interface Extent {
  readonly depth: number;
  readonly size: number;
}

const NOTHING: Extent = { depth: 0, size: 0 };
/** Fields that hold no part of the tree: a position, the DataFrame that a column came from, a user's rows and captured views. */
export const NOT_CHILDREN: ReadonlySet<string> = new Set(['at', 'owner', 'data', 'origin']);
/** Steps that programs apply in loops, a column at a time. They are cheap to walk, and count for a quarter of a level. */
const LIGHT_STEPS = new Set<unknown>(['withColumns', 'rename', 'drop']);

export function tooDeep(at?: Position): UnshuffleError {
  const advice = 'Store a part of it as a table, or use one select or withColumns in place of many.';
  return errorAt('QUERY_TOO_DEEP', `The query nests or chains more than ${MAX_DEPTH} levels deep. ${advice}`, at);
}

export function tooLarge(at?: Position): UnshuffleError {
  const advice = 'Load long lists of values with createDataFrame or from a file, and join to them.';
  return errorAt('QUERY_TOO_LARGE', `The query has more than ${MAX_SIZE} parts. ${advice}`, at);
}

function measure(value: unknown, above: number, extents: Map<object, Extent>): Extent {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return NOTHING;
  const own = 'kind' in value ? (LIGHT_STEPS.has(value.kind) ? 0.25 : 1) : 0;
  if (above + own > MAX_DEPTH) throw tooDeep();
  if ('kind' in value && (value.kind === 'literal' || value.kind === 'name')) return { depth: 1, size: 1 };
  const known = extents.get(value);
  if (known) return known;
  let depth = 0;
  let size = 0;
  for (const child of Array.isArray(value) ? value : childrenOf(value)) {
    const extent = measure(child, above + own, extents);
    depth = Math.max(depth, extent.depth);
    size += extent.size;
  }
  const extent = { depth: depth + own, size: size + own };
  if (own) extents.set(value, extent);
  return extent;
}

function childrenOf(node: object): unknown[] {
  return Object.entries(node).flatMap(([field, child]) => (NOT_CHILDREN.has(field) ? [] : [child]));
}

/** Measures a tree, and refuses one past the limits. A part that is used twice counts twice, but is walked once. */
export function checkExtent(tree: object): Extent {
  const extent = measure(tree, 0, new Map());
  if (extent.depth > MAX_DEPTH) throw tooDeep();
  if (extent.size > MAX_SIZE) throw tooLarge();
  return extent;
}
