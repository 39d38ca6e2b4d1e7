// What the second half of a recursive query may do.
import { commonType, type FunctionContext } from '../functions/index.js';
import { NO_LAYOUT } from '../plan/layout.js';
import type { LogicalPlan } from '../plan/logical.js';
import { withDistinctNames } from '../plan/plan-building.js';
import { inputsOf, outerReferences, sourcesOf } from '../plan/plan-tree.js';
import type { Recursion, Source } from '../plan/source.js';
import type { SetQuery } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { sameType, typeName } from '../values/types.js';
import { exactPlan, type Scope } from './scope.js';
import { withTypes } from './set-operations.js';

/** Stands for rows with these columns, which execution supplies. */
export function placeholder(name: string, { columns }: Scope): Source {
  return {
    name,
    location: '',
    format: 'parquet',
    schema: withDistinctNames(columns.map((column) => ({ name: column.name, type: column.attribute.type }))),
    layout: NO_LAYOUT,
    list: async () => ({ files: [], bucketed: false, notes: [] }),
    read: () => Promise.reject(new Error(`${name} was read before it was computed`)),
  };
}

/** Every level has the anchor's types. */
export function stepPlan(step: Scope, anchor: Scope, { at }: SetQuery, functions: FunctionContext): LogicalPlan {
  if (step.columns.length !== anchor.columns.length) {
    const message = `Both sides must have equally many columns, but they have ${anchor.columns.length} and ${step.columns.length}.`;
    throw errorAt('NUM_COLUMNS_MISMATCH', message, at);
  }
  const types = anchor.columns.map(({ name, attribute: { type } }, index) => {
    const next = step.columns[index]?.attribute.type ?? type;
    if (sameType(commonType([type, next]) ?? next, type)) return type;
    const message = `\`${name}\` starts as ${typeName(type)}, which cannot hold the ${typeName(next)} of the next level. Cast one of them.`;
    throw errorAt('CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE', message, at);
  });
  return exactPlan(withTypes(step, types, functions));
}

/** Where a plan reads a source in a way that would give other rows for a level at a time than for all levels at once. */
function misplacement(plan: LogicalPlan, source: Source): string | undefined {
  const reads = (part: LogicalPlan): boolean => sourcesOf(part).includes(source);
  if (!inputsOf(plan).some(reads)) return undefined;
  if (plan.kind === 'aggregate' && plan.aggregates.length > 0) return 'beneath an aggregate';
  if (plan.kind === 'window' || plan.kind === 'sort') return `beneath a ${plan.kind}`;
  if (plan.kind === 'join' && plan.type !== 'inner') {
    const optional = plan.type === 'full' ? inputsOf(plan) : [plan.type === 'right' ? plan.left : plan.right];
    if (optional.some(reads)) return `on that side of a ${plan.type} join`;
  }
  return inputsOf(plan).flatMap((input) => misplacement(input, source) ?? [])[0];
}

export function checkStep({ anchor, step, previous }: Recursion, { all, at }: SetQuery): void {
  const { name } = previous;
  if (!all) {
    const message = `\`${name}\` must use UNION ALL. To stop at a cycle, keep the path in an array and test it with array_contains.`;
    throw errorAt('UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE', message, at);
  }
  const fault = misplacement(step, previous);
  if (fault) throw errorAt('INVALID_RECURSIVE_REFERENCE', `\`${name}\` cannot read itself ${fault}.`, at);
  const [outer] = [anchor, step].flatMap(outerReferences);
  if (outer) {
    const message = `The recursive query \`${name}\` cannot use \`${outer.name}\`, which comes from outside it. Compute it for every value, and filter its result.`;
    throw errorAt('UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY', message, at);
  }
}
