import { entryOf } from '../../functions/catalogue.js';
import type { Aggregation, Computed, Expression, SortKey } from '../../kernel/program.js';
import { type AggregateCall, type Attribute, type Expr, literal, newAttribute } from '../../plan/expression.js';
import type { Named } from '../../plan/logical.js';
import { DOUBLE, decimal, INTEGRAL_DIGITS } from '../../values/types.js';
import { callText } from '../expression-text.js';
import { cannotCompute, isFlat, type Translator } from './expressions.js';

export interface Aggregations {
  readonly aggregations: Aggregation[];
  /** Results that are computed from those of the aggregations. */
  readonly finishing: Computed[];
}

const cast = (input: Expression, type: Expression['type']): Expression => ({
  kind: 'cast',
  input,
  type,
  stores: false,
});

function mean(total: Attribute, count: Attribute, type: Attribute['type']): Expression {
  const args =
    type.kind === 'decimal'
      ? [total, cast(count, decimal(INTEGRAL_DIGITS.bigint, 0))]
      : [cast(total, DOUBLE), cast(count, DOUBLE)];
  return { kind: 'call', operation: '/', args, type };
}

export function translateAggregates(calls: readonly Named<AggregateCall>[], translator: Translator): Aggregations {
  const result: Aggregations = { aggregations: [], finishing: [] };
  const add = (attribute: Attribute, call: AggregateCall): Attribute => {
    const { filter, distinct, orderBy } = call;
    const isPlain = !distinct && orderBy.length === 0 && isFlat(call.type);
    const form = isPlain ? entryOf(call.name, 'aggregate').kernel?.(call) : undefined;
    if (!form) throw cannotCompute(callText(call));
    // Every form skips NULLs, so a FILTER need only make them.
    const filtered = (value: Expr): Expression =>
      translator.translate(
        filter
          ? {
              kind: 'case',
              branches: [{ when: filter, result: value }],
              otherwise: literal(null, value.type),
              type: value.type,
            }
          : value,
      );
    if (form.kind === 'mean') {
      const [total, count] = [form.total, form.count].map((part) => add(newAttribute(part.name, part.type), part));
      result.finishing.push({ attribute, value: mean(total as Attribute, count as Attribute, call.type) });
    } else if (form.kind === 'pick') {
      const order: SortKey[] = [{ value: filtered(form.by), descending: form.greatest, nullsFirst: false }];
      result.aggregations.push({
        kind: 'pick',
        order,
        skipsNulls: true,
        values: [{ attribute, value: filtered(form.value) }],
      });
    } else result.aggregations.push({ kind: form.kind, attribute, value: filtered(form.value) });
    return attribute;
  };
  for (const { attribute, value } of calls) add(attribute, value);
  return result;
}
