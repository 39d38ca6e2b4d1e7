import { cast, type FunctionContext, resolveAggregate, resolveCase, resolveScalar } from '../functions/index.js';
import { type AggregateCall, type Expr, literal, newAttribute } from '../plan/expression.js';
import { predicate } from '../plan/expression-tree.js';
import type { LogicalPlan, Named } from '../plan/logical.js';
import { appendColumns, definitionsOf, idsOf, passThrough, substitute, withoutRepeats } from '../plan/plan-building.js';
import { expressionsOf, referencesOf } from '../plan/plan-tree.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { PivotQuery } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { BIGINT, INT, isNested, isNumeric, STRING } from '../values/types.js';
import { Aggregation } from './aggregation.js';
import { evaluateAll, isConstant } from './constants.js';
import type { ExprContext } from './environment.js';
import { type Environment, inOrder, located } from './environment.js';
import { contextIn } from './expr-context.js';
import { parsed, resolveExpr } from './expressions.js';
import { attributesIn, type NamedExpr, reshape, type Scope } from './scope.js';
import { resolveItems } from './select-items.js';
import { Steps } from './steps.js';

/** The default of `spark.sql.pivotMaxValues`. */
const MAX_FOUND_VALUES = 10_000;

async function listedValues(list: readonly ExprSyntax[], key: Expr, context: ExprContext): Promise<NamedExpr[]> {
  const { environment } = context;
  const values = await inOrder(list, (syntax) => resolveExpr(syntax, context));
  const varying = list[values.findIndex((value) => !isConstant(value))];
  if (varying) throw errorAt('NON_LITERAL_PIVOT_VALUES', 'The values of a pivot must be constants.', varying.at);
  const texts = await evaluateAll(
    values.map((value) => cast(value, STRING, environment.functions)),
    environment,
  );
  return values.map((value, index) => {
    const syntax = list[index];
    return {
      name: (syntax?.kind === 'alias' && syntax.names[0]) || String(texts[index]),
      value: located(syntax ?? {}, () => cast(value, key.type, environment.functions)),
    };
  });
}

async function foundValues(key: Expr, input: LogicalPlan, { analysis, functions }: Environment): Promise<NamedExpr[]> {
  if (isNested(key.type)) throw errorAt('UNSUPPORTED_FEATURE', 'List the values to pivot on a nested column.');
  const attribute = newAttribute('value', key.type);
  const unique: LogicalPlan = { kind: 'aggregate', input, groups: [{ attribute, value: key }], aggregates: [] };
  const sorted: LogicalPlan = {
    kind: 'sort',
    input: unique,
    keys: [{ expr: attribute, descending: false, nullsFirst: true }],
  };
  const first: LogicalPlan = { kind: 'limit', input: sorted, count: MAX_FOUND_VALUES + 1, offset: 0 };
  const text = { attribute: newAttribute('text', STRING), value: cast(attribute, STRING, functions) };
  const rows = await analysis.context.evaluate(appendColumns(first, [text]));
  if (rows.length > MAX_FOUND_VALUES) {
    const message = `The pivot column has more than ${MAX_FOUND_VALUES} distinct values. List the ones that you want.`;
    throw errorAt('QUERY_TOO_LARGE', message);
  }
  return rows.map(([value = null, name]) => ({ name: String(name), value: literal(value, key.type) }));
}

function overNoRows({ name, type }: AggregateCall, functions: FunctionContext): Expr {
  if (name.includes('count')) return literal(0n, BIGINT);
  const collects = name.startsWith('collect_') || name === 'array_agg';
  return collects ? cast(resolveScalar('array', [], functions), type, functions) : literal(null, type);
}

/** Aggregates by the groups and the pivot column together, then gathers each group's results into one row. */
export async function analyzePivot(query: PivotQuery, input: Scope, environment: Environment): Promise<Scope> {
  const { functions } = environment;
  const context = contextIn(input, 'PIVOT', environment);
  const [steps, aggregation] = [new Steps(), new Aggregation(input)];
  const key = await resolveExpr(query.column, context);
  const measures = await resolveItems(query.aggregates, { ...context, steps, aggregation });
  const plain = measures.find(({ value }) => !referencesOf(value).every((used) => aggregation.isAggregate(used)));
  if (plain) {
    const message = `\`${plain.name}\` must be an aggregate to be pivoted.`;
    throw errorAt('PIVOT_EXPRESSION_NOT_AGGREGATE', message, plain.syntax.at);
  }
  const { aggregates } = aggregation;
  const groupSteps = new Steps();
  const used = idsOf([key, ...expressionsOf(aggregation.build(functions))].flatMap(referencesOf));
  const given = query.groupBy
    ? (await resolveItems(query.groupBy, { ...context, steps: groupSteps })).map(({ column }) => column)
    : input.columns.filter(({ attribute }) => !used.has(attribute.id));
  const columns = given.map((column) => {
    const sorted = resolveScalar('sort_maps', [column.attribute], functions);
    return sorted === column.attribute ? column : { ...column, attribute: groupSteps.value(column.name, sorted) };
  });
  const values = query.values
    ? await listedValues(
        query.values.map((each) => parsed(each, context)),
        key,
        context,
      )
    : await foundValues(key, input.plan, environment);

  const groups = withoutRepeats(attributesIn(columns)).map(passThrough);
  const pivot = { attribute: newAttribute('pivot', key.type), value: key };
  const cells = steps.applyTo({
    kind: 'aggregate',
    input: groupSteps.applyTo(input.plan),
    groups: [...groups, pivot],
    aggregates,
  });

  const gathered: Named<AggregateCall>[] = [];
  const gather = (value: Expr, filter: Expr) => {
    const call = resolveAggregate(
      'first',
      [value],
      { distinct: false, ignoreNulls: true, filter, orderBy: [] },
      functions,
    );
    const attribute = newAttribute('cell', call.type);
    gathered.push({ attribute, value: call });
    return attribute;
  };
  // Spark leaves a cell without rows NULL if every measure is a number or boolean, and otherwise aggregates no rows.
  const leavesNull = measures.every(({ value: { type } }) => isNumeric(type) || type.kind === 'boolean');
  const empty = definitionsOf(
    aggregates.map(({ attribute, value }) => ({ attribute, value: overNoRows(value, functions) })),
  );
  const results = values.flatMap(({ name, value }) => {
    const matches = resolveScalar('<=>', [pivot.attribute, value], functions);
    const isEmpty = leavesNull ? undefined : predicate('isnull', gather(literal(1, INT), matches));
    return measures.map((measure) => {
      const cell = gather(measure.column.attribute, matches);
      return {
        name: measures.length === 1 ? name : `${name}_${measure.name}`,
        value: isEmpty
          ? resolveCase([{ when: isEmpty, result: substitute(measure.value, empty) }], cell, functions)
          : cell,
      };
    });
  });
  return reshape({ plan: { kind: 'aggregate', input: cells, groups, aggregates: gathered }, columns }, [
    ...columns,
    ...results,
  ]);
}
