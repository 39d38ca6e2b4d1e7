import type { AggregateCall } from '../plan/expression.js';
import type { LogicalPlan } from '../plan/logical.js';
import { mapInputs } from '../plan/plan-tree.js';

const ORDER_FREE = new Set(['count', 'count_if', 'min', 'max', 'sum', 'avg']);

const ignoresOrder = ({ name }: AggregateCall) => ORDER_FREE.has(name);

function passesOrderOn(plan: LogicalPlan, orderMatters: boolean): boolean {
  switch (plan.kind) {
    case 'join':
    case 'sort':
      return false;
    case 'aggregate':
      return !plan.aggregates.every(({ value }) => ignoresOrder(value));
    case 'project':
    case 'filter':
    case 'generate':
    case 'repartition':
    case 'union':
      return orderMatters;
    default:
      return true;
  }
}

/** Removes sorts whose order nothing sees. A limit sees it, and so do `first` and `collect_list`. */
export function dropSorts(plan: LogicalPlan, orderMatters = true): LogicalPlan {
  if (plan.kind === 'sort' && !orderMatters) return dropSorts(plan.input, false);
  const mattersBeneath = passesOrderOn(plan, orderMatters);
  return mapInputs(plan, (input) => dropSorts(input, mattersBeneath));
}
