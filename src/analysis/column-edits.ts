import { type FunctionContext, resolveAggregate } from '../functions/index.js';
import { newAttribute } from '../plan/expression.js';
import { idsOf, passThrough, withoutRepeats } from '../plan/plan-building.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { sameName } from '../values/types.js';
import { Aggregation } from './aggregation.js';
import type { Environment } from './environment.js';
import { contextIn } from './expr-context.js';
import { parsed } from './expressions.js';
import { findName, unresolvedColumn } from './names.js';
import { attributesIn, type Column, reshape, type Scope } from './scope.js';
import { resolveItems } from './select-items.js';
import { distinct, refuseMaps } from './set-operations.js';
import { Steps } from './steps.js';

/** Replaces the columns that exist, where they stand, and appends the rest. */
export async function withColumns(
  added: readonly { readonly name: string; readonly value: ExprSyntax }[],
  input: Scope,
  environment: Environment,
): Promise<Scope> {
  const [steps, aggregation] = [new Steps(), new Aggregation(input)];
  const list = added.map(({ name, value }): ExprSyntax => ({ kind: 'alias', input: value, names: [name] }));
  const items = await resolveItems(list, { ...contextIn(input, 'withColumn', environment), steps, aggregation });
  if (aggregation.isUsed) {
    throw errorAt(
      'MISSING_GROUP_BY',
      'withColumn cannot aggregate. Use `agg`, or give the function a window with `over`.',
    );
  }
  const byName = new Map(items.map(({ name, column }) => [name.toLowerCase(), column]));
  if (byName.size < items.length) throw errorAt('COLUMN_ALREADY_EXISTS', 'withColumns was given one name twice.');
  const kept = input.columns.map((column) => byName.get(column.name.toLowerCase()) ?? column);
  const appended = [...byName.values()].filter((column) => !kept.includes(column));
  return { ...reshape(input, [...kept, ...appended]), plan: steps.applyTo(input.plan) };
}

/** As in Spark, a name that matches nothing is passed over, and each renaming sees the result of the last. */
export function renameColumns(names: readonly { readonly from: string; readonly to: string }[], input: Scope): Scope {
  const rename = (column: Column) => {
    const name = names.reduce((last, { from, to }) => (sameName(last, from) ? to : last), column.name);
    return name === column.name ? column : { name, value: column.attribute };
  };
  return reshape(input, input.columns.map(rename));
}

export function dropColumns(dropped: readonly (string | ExprSyntax)[], input: Scope, environment: Environment): Scope {
  const context = contextIn(input, 'drop', environment);
  const tests = dropped.map((item): ((column: Column) => boolean) => {
    if (typeof item === 'string') return ({ name }) => sameName(name, item);
    const syntax = parsed(item, context);
    const found = syntax.kind === 'name' ? findName(syntax, context)?.column : undefined;
    return ({ identity }) => identity === found?.identity;
  });
  return reshape(
    input,
    input.columns.filter((column) => !tests.some((isDropped) => isDropped(column))),
  );
}

export function dropDuplicates(names: readonly string[] | undefined, input: Scope, functions: FunctionContext): Scope {
  if (!names) return distinct(input, {});
  if (names.length === 0) return { ...input, plan: { kind: 'limit', input: input.plan, count: 1, offset: 0 } };
  const keys = names.flatMap((name) => {
    const found = input.columns.filter((column) => sameName(column.name, name));
    if (found.length > 0) return found;
    const { message } = unresolvedColumn({ parts: [name] }, input.columns);
    throw errorAt('UNRESOLVED_COLUMN_AMONG_FIELD_NAMES', message);
  });
  refuseMaps(keys, {});
  const groups = withoutRepeats(attributesIn(keys));
  const keyIds = idsOf(groups);
  const options = { distinct: false, ignoreNulls: false, orderBy: [] };
  const others = withoutRepeats(attributesIn(input.columns)).filter(({ id }) => !keyIds.has(id));
  const firsts = new Map(
    others.map((other) => [
      other.id,
      {
        attribute: newAttribute(other.name, other.type),
        value: resolveAggregate('first', [other], options, functions),
      },
    ]),
  );
  return {
    plan: { kind: 'aggregate', input: input.plan, groups: groups.map(passThrough), aggregates: [...firsts.values()] },
    columns: input.columns.map((column) => ({
      ...column,
      attribute: firsts.get(column.attribute.id)?.attribute ?? column.attribute,
    })),
  };
}
