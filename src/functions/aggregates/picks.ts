import { type AggregateCall, type Expr, literal } from '../../plan/expression.js';
import { predicate } from '../../plan/expression-tree.js';
import { BIGINT, BOOLEAN, INT, isNested } from '../../values/types.js';
import { type Documentation, sameAsFirst } from '../definition.js';
import type { KernelAggregate } from '../kernel-forms.js';
import { orderingKey } from '../operators/ordering.js';
import { ANY, constantOf, INTEGRAL, ORDERABLE, type Parameter, typeMismatch } from '../parameters.js';
import { type AggregateFunction, aggregate, type SplitAggregate } from './definition.js';
import { countOf, mergedBy, plainCall, sibling, splitByItself } from './split.js';

function kernelPick(greatest: boolean): (call: AggregateCall) => KernelAggregate | undefined {
  return ({ args: [value, by = value] }) => value && by && { kind: 'pick', value, by, greatest };
}

function extreme(name: 'min' | 'max', adjective: string): AggregateFunction[] {
  return [
    aggregate({
      name,
      usage: `${name}(x)`,
      summary: `The ${adjective} value.`,
      takes: [ORDERABLE],
      returns: sameAsFirst,
      ignoresRepeats: true,
      sql: ([x], { apply }) =>
        isNested(x.type) ? apply(`arg_${name}`, [x, orderingKey(x, x.type)]) : apply(name, [x]),
      split: splitByItself,
      kernel: kernelPick(name === 'max'),
    }),
    aggregate({
      name: `${name}_by`,
      usage: `${name}_by(x, key)`,
      summary: `x from a row with the ${adjective} key.`,
      takes: [ANY, ORDERABLE],
      returns: sameAsFirst,
      ignoresRepeats: true,
      sql: ([x, key], { apply }) => apply(`arg_${name}_null`, [x, orderingKey(key, key.type)]),
      kernel: kernelPick(name === 'max'),
      split(call) {
        const key = call.args[1] as Expr;
        return mergedBy([call, sibling(call, name, [key], key.type)], (x, best) =>
          plainCall(call.name, [x, best], call.type),
        );
      },
    }),
  ];
}

/** A part with no rows gives NULL too, which must not be taken for a value. */
function splitPick(call: AggregateCall): SplitAggregate {
  return mergedBy([call, countOf(call, [literal(1, INT)])], (value, rows) => ({
    ...plainCall(call.name, [value], call.type),
    ignoreNulls: call.ignoreNulls,
    filter: predicate('>', rows, literal(0n, BIGINT)),
  }));
}

function pick(end: 'first' | 'last', documentation: Documentation): AggregateFunction {
  return aggregate({
    ...documentation,
    takes: [ANY],
    optional: [BOOLEAN],
    skipsNulls: true,
    prepare([x, ignoreNulls], call, context) {
      if (ignoreNulls && ignoreNulls.kind !== 'literal')
        throw typeMismatch(context.name, 'needs true or false as argument 2.');
      return { args: [x], ignoreNulls: call.ignoreNulls || constantOf(ignoreNulls) === true };
    },
    returns: sameAsFirst,
    sql([x], { call, overWindow, apply }) {
      if (overWindow) return apply(`${end}_value`, [call.ignoreNulls ? `${x} IGNORE NULLS` : x]);
      return apply(end, [x], call.ignoreNulls ? `${x} IS NOT NULL` : undefined);
    },
    split: splitPick,
  });
}

function folding(name: string, takes: Parameter, summary: string, aliases: string[] = []): AggregateFunction {
  return aggregate({
    name,
    aliases,
    usage: `${name}(x)`,
    summary,
    takes: [takes],
    returns: sameAsFirst,
    ignoresRepeats: name !== 'bit_xor',
    sql: (args, { apply }) => apply(name, args),
    ...(takes === BOOLEAN && { kernel: kernelPick(name === 'bool_or') }),
    split: splitByItself,
  });
}

export const PICK_AGGREGATES: readonly AggregateFunction[] = [
  ...extreme('min', 'least'),
  ...extreme('max', 'greatest'),
  pick('first', {
    name: 'first',
    aliases: ['first_value'],
    usage: 'first(x[, ignoreNulls])',
    summary: 'x from the first row.',
  }),
  pick('last', {
    name: 'last',
    aliases: ['last_value'],
    usage: 'last(x[, ignoreNulls])',
    summary: 'x from the last row.',
  }),
  pick('first', { name: 'any_value', usage: 'any_value(x[, ignoreNulls])', summary: 'x from any one row.' }),
  folding('bool_and', BOOLEAN, 'Whether every value is true.', ['every']),
  folding('bool_or', BOOLEAN, 'Whether any value is true.', ['any', 'some']),
  folding('bit_and', INTEGRAL, 'The bits set in every value.'),
  folding('bit_or', INTEGRAL, 'The bits set in any value.'),
  folding('bit_xor', INTEGRAL, 'The bits set in an odd number of values.'),
];
