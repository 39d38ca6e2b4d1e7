import type { Attribute } from '../plan/expression.js';
import { type LogicalPlan, type Named, outputOf } from '../plan/logical.js';
import { idsOf, isPassThrough, ONE_ROW, projectTo, withoutRepeats } from '../plan/plan-building.js';
import { mapInputs, outerReferences } from '../plan/plan-tree.js';
import { usedBy } from './traversal.js';

type Needed = ReadonlySet<number>;

/** Removes every column that nothing above it uses, down to the scans. */
export function pruneColumns(plan: LogicalPlan): LogicalPlan {
  return exactly(plan, outputOf(plan));
}

/** For where columns are taken by position. */
function exactly(plan: LogicalPlan, attributes: readonly Attribute[]): LogicalPlan {
  return projectTo(prune(plan, idsOf(attributes)), attributes);
}

/** Also drops what only the input itself needed, for a node that would otherwise hold or move it. */
function narrowed(plan: LogicalPlan, needed: Needed): LogicalPlan {
  const pruned = prune(plan, needed);
  const output = outputOf(pruned);
  const kept = withoutRepeats(output.filter(({ id }) => needed.has(id)));
  return kept.length === output.length ? pruned : projectTo(pruned, kept);
}

/** Gives at least the needed columns, and perhaps others. */
function prune(plan: LogicalPlan, needed: Needed): LogicalPlan {
  const isNeeded = ({ id }: Attribute) => needed.has(id);
  const neededOf = <T>(items: readonly Named<T>[]) => items.filter(({ attribute }) => isNeeded(attribute));
  switch (plan.kind) {
    case 'scan':
    case 'reused':
      return { ...plan, output: plan.output.filter(isNeeded) };
    case 'range':
    case 'local':
      return plan;
    case 'values': {
      const kept = plan.output.map(isNeeded);
      const rows = plan.rows.map((row) => row.filter((_, index) => kept[index]));
      return { ...plan, rows, output: plan.output.filter(isNeeded) };
    }
    case 'project': {
      const unique = new Map(neededOf(plan.items).map((item) => [item.attribute.id, item]));
      const project = { ...plan, items: [...unique.values()] };
      const input = prune(plan.input, usedBy(project));
      // A projection that only picks columns adds nothing beneath another.
      return { ...project, input: input.kind === 'project' && input.items.every(isPassThrough) ? input.input : input };
    }
    case 'aggregate': {
      const aggregate = { ...plan, aggregates: neededOf(plan.aggregates) };
      if (plan.groups.length + aggregate.aggregates.length === 0 && !plan.groupingSets) return ONE_ROW;
      return { ...aggregate, input: prune(plan.input, usedBy(aggregate)) };
    }
    case 'window': {
      const window = { ...plan, functions: neededOf(plan.functions) };
      if (window.functions.length === 0) return prune(plan.input, needed);
      return { ...window, input: narrowed(plan.input, usedBy(window, needed)) };
    }
    case 'union': {
      const kept = plan.output.map(isNeeded);
      const inputs = plan.inputs.map((input) =>
        exactly(
          input,
          outputOf(input).filter((_, index) => kept[index]),
        ),
      );
      return { ...plan, inputs, output: plan.output.filter(isNeeded) };
    }
    case 'join': {
      const used = usedBy(plan, needed);
      const right = narrowed(plan.right, used);
      for (const { id } of outerReferences(right)) used.add(id);
      return { ...plan, left: narrowed(plan.left, used), right };
    }
    case 'shared':
      return mapInputs(plan, pruneColumns);
    case 'sort':
    case 'repartition':
    case 'generate':
      return { ...plan, input: narrowed(plan.input, usedBy(plan, needed)) };
    default:
      return { ...plan, input: prune(plan.input, usedBy(plan, needed)) };
  }
}
