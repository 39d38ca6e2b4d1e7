import { resolveScalar } from '../functions/index.js';
import { newAttribute } from '../plan/expression.js';
import type { Source } from '../plan/source.js';
import type { Field, Schema } from '../values/types.js';
import type { StatementContext } from './context.js';

/** The first of these columns that is NULL in some row. */
export async function firstWithNulls(
  source: Source,
  fields: Schema,
  context: StatementContext,
): Promise<Field | undefined> {
  for (const field of fields) {
    const column = newAttribute(field.name, field.type);
    const predicate = resolveScalar('isnull', [column], context.functions);
    const nulls = { kind: 'filter', input: { kind: 'scan', source, output: [column] }, predicate } as const;
    const items = [{ attribute: newAttribute(field.name, predicate.type), value: predicate }];
    const input = { kind: 'project', input: nulls, items } as const;
    if ((await context.evaluate({ kind: 'limit', input, count: 1, offset: 0 })).length > 0) return field;
  }
  return undefined;
}
