import type { Expr } from '../plan/expression.js';
import { isIntegral } from '../values/types.js';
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

/** Follows a value down to the scans that read it, one for each branch of a union, through renames and casts but no other computation. */
export function originsOf(plan: Physical, expr: Expr): Origin[] {
  if (expr.kind === 'cast') {
    const isExact = isIntegral(expr.type) && isIntegral(expr.input.type);
    return originsOf(plan, expr.input).map((origin) => ({
      ...origin,
      change: isExact && origin.change !== 'cast' ? 'integer cast' : 'cast',
    }));
  }
  if (expr.kind !== 'attribute') return [];
  const isIt = ({ id }: { readonly id: number }): boolean => id === expr.id;
  if (plan.kind === 'scan') {
    const column = plan.output.find(isIt);
    return column ? [{ scan: plan, column: column.name, path: [], change: 'none' }] : [];
  }
  const within = (child: Physical | undefined, value: Expr | undefined): Origin[] =>
    child && value ? originsOf(child, value).map((origin) => ({ ...origin, path: [plan, ...origin.path] })) : [];
  if (plan.kind === 'union')
    return plan.inputs.flatMap((input) => within(input, input.output[plan.output.findIndex(isIt)]));
  const items = plan.kind === 'project' ? plan.items : plan.kind === 'aggregate' ? plan.groups : undefined;
  const value = items ? items.find(({ attribute }) => isIt(attribute))?.value : expr;
  return within(
    childrenOf(plan).find(({ output }) => items || output.some(isIt)),
    value,
  );
}

/** The one stored column that all of a value comes from. */
export function originOf(plan: Physical, expr: Expr): Origin | undefined {
  return originsOf(plan, expr).find(({ path }) => path.every(({ kind }) => kind !== 'union'));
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
