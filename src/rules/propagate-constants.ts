import type { Expr } from '../plan/expression.js';
import { allOf, conjunctsOf } from '../plan/expression-tree.js';
import type { LogicalPlan } from '../plan/logical.js';
import { substitute } from '../plan/plan-building.js';
import { bottomUp } from './traversal.js';

const operandsOfEquality = (conjunct: Expr): readonly Expr[] =>
  conjunct.kind === 'call' && conjunct.name === '=' ? conjunct.args : [];

/**
 * Turns `a = b AND b = 3` into `a = 3 AND b = 3` above a scan, where both can prune.
 * Across a join it would take away the join's key.
 */
export function propagateConstants(plan: LogicalPlan): LogicalPlan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'filter' || node.input.kind !== 'scan') return node;
    const conjuncts = conjunctsOf(node.predicate);
    const constants = new Map<number, Expr>();
    for (const operands of conjuncts.map(operandsOfEquality)) {
      const column = operands.find((operand) => operand.kind === 'attribute');
      const value = operands.find((operand) => operand.kind === 'literal');
      if (column && value) constants.set(column.id, value);
    }
    if (constants.size === 0) return node;
    const equatesColumns = (conjunct: Expr): boolean =>
      operandsOfEquality(conjunct).filter(({ kind }) => kind === 'attribute').length === 2;
    const restated = conjuncts.map((conjunct) =>
      equatesColumns(conjunct) ? substitute(conjunct, constants) : conjunct,
    );
    return { ...node, predicate: allOf(restated) };
  });
}
