import { cast, commonType } from '../functions/index.js';
import { literal } from '../plan/expression.js';
import { anyOf, predicate } from '../plan/expression-tree.js';
import { filterBy } from '../plan/plan-building.js';
import type { UnpivotQuery } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { STRING, typeName, VOID } from '../values/types.js';
import { type Environment, inOrder } from './environment.js';
import { contextIn } from './expr-context.js';
import { generateOver, overRows } from './generators.js';
import type { Column, Scope } from './scope.js';
import { resolveItems } from './select-items.js';
import { Steps } from './steps.js';

export async function analyzeUnpivot(query: UnpivotQuery, input: Scope, environment: Environment): Promise<Scope> {
  const { nameColumn, valueColumns, at } = query;
  const context = { ...contextIn(input, 'UNPIVOT', environment), steps: new Steps() };
  const resolve = async (list: UnpivotQuery['ids'] = []) =>
    (await resolveItems(list, context)).map(({ column }) => column);
  const allBut = (taken: readonly Column[]) =>
    input.columns.filter((column) => !taken.some(({ identity }) => identity === column.identity));

  const givenIds = await resolve(query.ids);
  const groups = query.groups
    ? await inOrder(query.groups, async ({ columns, label }) => ({ columns: await resolve(columns), label }))
    : allBut(givenIds).map((column) => ({ columns: [column], label: undefined }));
  if (groups.length === 0) throw errorAt('UNPIVOT_REQUIRES_VALUE_COLUMNS', 'There is no column to unpivot.', at);
  if (groups.some(({ columns }) => columns.length !== valueColumns.length)) {
    const message = `Each group of UNPIVOT must have ${valueColumns.length} columns, one for each value column.`;
    throw errorAt('UNPIVOT_VALUE_SIZE_MISMATCH', message, at);
  }

  const types = valueColumns.map((name, index) => {
    const found = groups.map(({ columns }) => columns[index]?.attribute.type ?? VOID);
    const type = commonType(found);
    if (type && (type.kind === 'string' || !found.some(({ kind }) => kind === 'string'))) return type;
    const message = `\`${name}\` would mix ${[...new Set(found.map(typeName))].join(' and ')}. Cast them to one type.`;
    throw errorAt('UNPIVOT_VALUE_DATA_TYPE_MISMATCH', message, at);
  });
  const rows = groups.map(({ columns, label }) => [
    { name: 'name', value: literal(label ?? columns.map(({ name }) => name).join('_'), STRING) },
    ...columns.map(({ attribute }, index) => ({
      name: `value${index}`,
      value: cast(attribute, types[index] ?? VOID, environment.functions),
    })),
  ]);
  const { node, columns: fields } = overRows(rows, context);
  const named = fields.map(({ value }, index) => ({ name: valueColumns[index - 1] ?? nameColumn, value }));
  const ids = query.ids ? givenIds : allBut(groups.flatMap(({ columns }) => columns));
  const { plan, columns } = generateOver(
    { plan: context.steps.applyTo(input.plan), columns: ids },
    { node, columns: named },
  );
  if (query.includeNulls) return { plan, columns };
  const present = columns.slice(-valueColumns.length).map(({ attribute }) => predicate('isnotnull', attribute));
  return { plan: filterBy(plan, [anyOf(present)]), columns };
}
