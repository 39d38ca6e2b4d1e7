import { cast, commonType } from '../functions/index.js';
import { type Expr, literal, type Subquery } from '../plan/expression.js';
import { attributesOf, predicate } from '../plan/expression-tree.js';
import type { LogicalPlan } from '../plan/logical.js';
import { idsOf } from '../plan/plan-building.js';
import { expressionsOf, inputsOf, outerReferences } from '../plan/plan-tree.js';
import type { SubquerySyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { BOOLEAN, isOrderable, typeName } from '../values/types.js';
import type { ExprContext } from './environment.js';
import { lambdaParametersIn } from './expr-context.js';
import { resolveAll } from './expressions.js';
import { analyzeQuery } from './queries.js';
import { exactPlan, type Scope } from './scope.js';
import { withTypes } from './set-operations.js';
import { fieldsOf } from './stars.js';

/** Once for each use, as Spark lists them in a generated column name. */
function outerNames(plan: LogicalPlan, outer: ReadonlySet<number>): string[] {
  if (outerReferences(plan).length === 0) return [];
  const own = expressionsOf(plan)
    .flatMap(attributesOf)
    .filter(({ id }) => outer.has(id));
  return [...own.map(({ name }) => name), ...inputsOf(plan).flatMap((input) => outerNames(input, outer))];
}

export async function resolveSubquery(syntax: SubquerySyntax, context: ExprContext): Promise<Expr> {
  const { test, at } = syntax;
  if (lambdaParametersIn(context).length > 0) {
    const message = 'A lambda cannot contain a subquery. Select its result as a column first.';
    throw errorAt('UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY', message, at);
  }
  const values = await resolveAll(syntax.values, context);
  const scope = await analyzeQuery(syntax.query, { ...context.environment, outer: context, hints: [] });
  const correlated = outerNames(scope.plan, idsOf(outerReferences(scope.plan)));
  const label = { scalar: 'scalarsubquery', exists: 'exists', in: 'listquery' }[test];
  context.environment.analysis.spellings.set(syntax, `${label}(${correlated.join(', ')})`);

  if (test === 'in') {
    // In Spark neither IN nor NOT IN with a subquery is ever NULL: where the SQL standard says NULL, both are false.
    const args = [membershipTest(values, scope, syntax, context), literal(context.negated ?? false, BOOLEAN)];
    return predicate('coalesce', ...args);
  }
  if (test === 'exists') return { kind: 'subquery', test, values, plan: exactPlan(scope), type: BOOLEAN };
  const [column, extra] = scope.columns;
  if (column && !extra) return { kind: 'subquery', test, values, plan: exactPlan(scope), type: column.attribute.type };
  const message = `A subquery used as a value must give one column, not ${scope.columns.length}.`;
  throw errorAt('INVALID_SUBQUERY_EXPRESSION', message, at);
}

function membershipTest(given: readonly Expr[], scope: Scope, { at }: SubquerySyntax, context: ExprContext): Subquery {
  const { functions } = context.environment;
  const [first] = given;
  const isRow = given.length === 1 && first?.type.kind === 'struct' && scope.columns.length > 1;
  const sought = isRow ? fieldsOf(first, context).map(({ value }) => value) : given;
  if (sought.length !== scope.columns.length) {
    const message = `IN has ${sought.length} values on its left, but its subquery gives ${scope.columns.length} columns.`;
    throw errorAt('DATATYPE_MISMATCH', message, at);
  }
  const values = sought.map((value, index) => {
    const types = [value.type, scope.columns[index]?.attribute.type ?? value.type];
    const type = commonType(types);
    if (!type || !isOrderable(type))
      throw errorAt('DATATYPE_MISMATCH', `IN cannot compare ${types.map(typeName).join(' with ')}.`, at);
    return cast(value, type, functions);
  });
  const types = values.map(({ type }) => type);
  return { kind: 'subquery', test: 'in', values, plan: exactPlan(withTypes(scope, types, functions)), type: BOOLEAN };
}
