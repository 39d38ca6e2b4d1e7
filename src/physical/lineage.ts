import type { Expr } from '../plan/expression.js';
import { isIntegral } from '../plan/types.js';
import { childrenOf, type FileScan, nodesOf, type Physical } from './plan.js';

/** The stored column that a value comes from. */
export interface Origin {
  readonly scan: FileScan;
  readonly column: string;
  /** The operators passed on the way down, outermost first. */
  readonly path: readonly Physical[];
  /** How the value differs from the column: not at all, by a cast between integer types, or by another cast. */
  readonly change: 'none' | 'integer cast' | 'cast';
}

/** Follows a value down to the scan that reads it, through renames and casts but no other computation. */
export function originOf(plan: Physical, expr: Expr): Origin | undefined {
  if (expr.kind === 'cast') {
    const origin = originOf(plan, expr.input);
    const exact = isIntegral(expr.type) && isIntegral(expr.input.type) && origin?.change !== 'cast';
    return origin && { ...origin, change: exact ? 'integer cast' : 'cast' };
  }
  if (expr.kind !== 'attribute') return undefined;
  const isIt = ({ id }: { readonly id: number }): boolean => id === expr.id;
  if (plan.kind === 'scan') {
    const column = plan.output.find(isIt);
    return column && { scan: plan, column: column.name, path: [], change: 'none' };
  }
  const items = plan.kind === 'project' ? plan.items : plan.kind === 'aggregate' ? plan.groups : undefined;
  const value = items ? items.find(({ attribute }) => isIt(attribute))?.value : expr;
  const child = childrenOf(plan).find(({ output }) => items || output.some(isIt));
  const origin = value && child && originOf(child, value);
  return origin && { ...origin, path: [plan, ...origin.path] };
}

export function scansOf(plan: Physical): FileScan[] {
  return nodesOf(plan).filter((node) => node.kind === 'scan');
}

/** What to call a join's side in a note. */
export function nameOf(plan: Physical): string {
  const names = [...new Set(scansOf(plan).map((scan) => scan.origin.source.name))];
  if (names.length === 0) return 'a side that reads no table';
  return names.length === 1 ? names.join() : `the result of ${names.join(' and ')}`;
}
