import type { Operation } from '../kernel/program.js';
import type { AggregateCall, Call, Expr } from '../plan/expression.js';

/** How the kernel computes a call: by one of its operations, or as another expression. Undefined if it cannot, for these types. */
export type KernelForm = (call: Call) => Operation | Expr | undefined;

/** How the kernel computes an aggregate. A `pick` takes its value from the row with the least or greatest `by`. */
export type KernelAggregate =
  | { readonly kind: 'count' | 'sum'; readonly value: Expr }
  | { readonly kind: 'mean'; readonly total: AggregateCall; readonly count: AggregateCall }
  | { readonly kind: 'pick'; readonly value: Expr; readonly by: Expr; readonly greatest: boolean };
