import { hasSubquery, someExpr } from '../plan/expression-tree.js';
import { type LogicalPlan, outputOf, type Project } from '../plan/logical.js';
import { definitionsOf, isPassThrough, substitute } from '../plan/plan-building.js';
import { referencesOf } from '../plan/plan-tree.js';
import { bottomUp, isTooDeepToInline } from './traversal.js';

/** Merges two projections unless that would compute something twice, or once for each element of an array. */
function merged(upper: Project, lower: Project): Project | undefined {
  const definitions = definitionsOf(lower.items);
  const inlined = new Set<number>();
  for (const { value } of upper.items) {
    for (const { id } of value.kind === 'attribute' ? [value] : referencesOf(value)) {
      const definition = definitions.get(id);
      if (!definition || definition.kind === 'attribute') continue;
      if (inlined.has(id) && definition.kind !== 'literal') return undefined;
      inlined.add(id);
      if (value.kind === 'attribute') continue;
      const repeats = hasSubquery(value) || someExpr(value, ({ kind }) => kind === 'lambda');
      if (repeats || hasSubquery(definition)) return undefined;
      if (isTooDeepToInline(definition, value)) return undefined;
    }
  }
  const items = upper.items.map(({ attribute, value }) => ({ attribute, value: substitute(value, definitions) }));
  return { kind: 'project', input: lower.input, items };
}

function changesNothing({ items, input }: Project): boolean {
  const output = outputOf(input);
  return (
    items.length === output.length &&
    items.every((item, index) => {
      const { id, name } = item.attribute;
      return isPassThrough(item) && id === output[index]?.id && name === output[index]?.name;
    })
  );
}

export function collapseProjections(plan: LogicalPlan): LogicalPlan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'project') return node;
    const project = (node.input.kind === 'project' && merged(node, node.input)) || node;
    return changesNothing(project) ? project.input : project;
  });
}
