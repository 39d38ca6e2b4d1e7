// Calls of functions that are not built in. One defined in SQL is expanded in place, so that the planner sees through it.
import { callUserFunction, cast, reuse } from '../functions/index.js';
import { type Attribute, type Expr, newAttribute } from '../plan/expression.js';
import { hasSubquery } from '../plan/expression-tree.js';
import { ONE_ROW, substitute, substituteOuter } from '../plan/plan-building.js';
import type { Routine, SqlFunction } from '../plan/routine.js';
import { Seeds } from '../plan/seeds.js';
import type { CallSyntax, ExprSyntax } from '../plan/syntax/expression.js';
import type { FunctionDefinition, FunctionParameter } from '../plan/syntax/function.js';
import { errorAt } from '../sql/index.js';
import { sameName } from '../values/types.js';
import { resolveArguments } from './arguments.js';
import { spell } from './column-names.js';
import { isRepeatable } from './determinism.js';
import { type Environment, type ExprContext, inOrder, located } from './environment.js';
import { contextIn, contextWithoutColumns, lambdaParametersIn } from './expr-context.js';
import { resolveExpr } from './expressions.js';
import { countQueryPart } from './limits.js';
import { analyzeQuery } from './queries.js';
import { columnOf, reshape, type Scope } from './scope.js';

type Body<Kind> = Extract<FunctionDefinition['body'], { kind: Kind }>;

export async function findRoutine(call: CallSyntax, { analysis, database }: Environment): Promise<Routine | undefined> {
  return call.udf ?? analysis.context.routine(call.name, database);
}

const shortName = ({ name }: SqlFunction): string => name.slice(name.lastIndexOf('.') + 1);

/** A body sees nothing of the query that calls it. */
function inside(routine: SqlFunction, call: CallSyntax, around: Environment): Environment {
  const { analysis, views, callers = [] } = around;
  if (callers.includes(routine.name)) {
    const message = `The function \`${routine.name}\` would call itself. For a loop, use WITH RECURSIVE.`;
    throw errorAt('CYCLIC_FUNCTION_REFERENCE', message, call.at);
  }
  countQueryPart(analysis);
  const { timeZone: sessionTimeZone } = analysis.context.functions;
  return {
    analysis,
    functions: { ...around.functions, timeZone: routine.timeZone, sessionTimeZone },
    database: routine.database,
    commonTables: [],
    hints: [],
    views,
    callers: [...callers, routine.name],
    seeds: new Seeds(around.seeds.of(call)),
  };
}

const isNamed = (arg: ExprSyntax): boolean => arg.kind === 'alias' && arg.isArgumentName === true;

/** The argument given for each parameter, if any. */
function matchArguments(routine: SqlFunction, { args, at }: CallSyntax): (ExprSyntax | undefined)[] {
  const { parameters } = routine.definition;
  const required = parameters.filter((parameter) => !parameter.default).length;
  if (args.length > parameters.length || (args.length < required && !args.some(isNamed))) {
    const range = required === parameters.length ? required : `${required} to ${parameters.length}`;
    throw errorAt('WRONG_NUM_ARGS', `\`${routine.name}\` takes ${range} arguments, not ${args.length}.`, at);
  }
  const matched = parameters.map((): ExprSyntax | undefined => undefined);
  args.forEach((arg, index) => {
    if (arg.kind !== 'alias' || !arg.isArgumentName) {
      if (args.slice(0, index).some(isNamed))
        throw errorAt('UNEXPECTED_POSITIONAL_ARGUMENT', 'Arguments without a name must come first.', arg.at);
      matched[index] = arg;
      return;
    }
    const name = arg.names.join();
    const position = parameters.findIndex((parameter) => sameName(parameter.name, name));
    if (position < 0) {
      const message = `\`${routine.name}\` has no parameter \`${name}\`. It has ${parameters.map((each) => each.name).join(', ')}.`;
      throw errorAt('UNRECOGNIZED_PARAMETER_NAME', message, arg.at);
    }
    if (matched[position])
      throw errorAt('DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT', `\`${name}\` is given twice.`, arg.at);
    matched[position] = arg.input;
  });
  return matched;
}

async function defaultOf(parameter: FunctionParameter, call: CallSyntax, environment: Environment): Promise<Expr> {
  if (!parameter.default)
    throw errorAt('REQUIRED_PARAMETER_NOT_FOUND', `\`${call.name}\` needs a value for \`${parameter.name}\`.`, call.at);
  const value = await resolveExpr(parameter.default, contextWithoutColumns('DEFAULT', environment));
  return located(parameter.default, () => cast(value, parameter.type, environment.functions));
}

/** A value of each parameter's type. */
function valuesFor(routine: SqlFunction, call: CallSyntax, context: ExprContext, own: Environment): Promise<Expr[]> {
  const given = matchArguments(routine, call);
  return inOrder(routine.definition.parameters, async (parameter, index) => {
    const arg = given[index];
    if (!arg) return defaultOf(parameter, call, own);
    const value = await resolveExpr(arg, context);
    return located(call, () => cast(value, parameter.type, context.environment.functions));
  });
}

/** The parameters, as the columns of one row. The function's name qualifies them. */
function parameterContext(routine: SqlFunction, environment: Environment): [ExprContext, Attribute[]] {
  const attributes = routine.definition.parameters.map(({ name, type }) => newAttribute(name, type));
  const columns = attributes.map((attribute) => ({ ...columnOf(attribute), qualifier: [shortName(routine)] }));
  return [contextIn({ plan: ONE_ROW, columns }, 'RETURN', environment), attributes];
}

const bindings = (parameters: readonly Attribute[], values: readonly Expr[]) =>
  new Map(parameters.map(({ id }, index) => [id, values[index] as Expr]));

async function expandScalar(
  routine: SqlFunction,
  { value, returns }: Body<'scalar'>,
  values: readonly Expr[],
  environment: Environment,
): Promise<Expr> {
  const [context, parameters] = parameterContext(routine, environment);
  const { functions } = environment;
  const resolved = await resolveExpr(value, context);
  const body = located(value, () => cast(resolved, returns ?? resolved.type, functions));
  const bind = (bound: readonly Expr[]): Expr => {
    const next = values[bound.length];
    if (!next) return substitute(body, bindings(parameters, bound));
    return reuse(next, (once) => bind([...bound, once]), functions);
  };
  return bind([]);
}

async function expandTable(
  routine: SqlFunction,
  { query, returns }: Body<'table'>,
  values: readonly Expr[],
  environment: Environment,
): Promise<Scope> {
  const [outer, parameters] = parameterContext(routine, environment);
  const scope = await analyzeQuery(query, { ...environment, outer });
  if (returns && returns.length !== scope.columns.length) {
    const message = `\`${routine.name}\` RETURNS ${returns.length} columns, but its query gives ${scope.columns.length}.`;
    throw errorAt('USER_DEFINED_FUNCTIONS', message);
  }
  const declared = scope.columns.map((column, index) => {
    const field = returns?.[index];
    return field ? { name: field.name, value: cast(column.attribute, field.type, environment.functions) } : column;
  });
  const { plan, columns } = reshape(scope, declared);
  return {
    plan: substituteOuter(plan, bindings(parameters, values)),
    columns: columns.map((column) => ({ ...column, qualifier: [shortName(routine)] })),
  };
}

/** Inside a query, a random argument would be drawn anew for each of its rows. */
function checkQueryArguments(values: readonly Expr[], { name, at }: CallSyntax, context: ExprContext): void {
  const fault =
    (lambdaParametersIn(context).length > 0 && 'stand in a lambda') ||
    (!values.every(isRepeatable) && 'take a random value');
  if (!fault) return;
  const message = `\`${name}\` runs a query, so it cannot ${fault}. Select that part as a column first.`;
  throw errorAt('UNSUPPORTED_SQL_UDF_USAGE', message, at);
}

export async function resolveRoutineCall(routine: Routine, call: CallSyntax, context: ExprContext): Promise<Expr> {
  const { environment } = context;
  const spellCall = (shown: readonly ExprSyntax[]) => {
    const args = shown.map((arg) => spell(arg, context));
    environment.analysis.spellings.set(call, `${routine.name}(${args.join(', ')})`);
  };
  if (routine.kind === 'javascript') {
    const args = await resolveArguments(call, context);
    spellCall(call.args);
    return callUserFunction(routine, args);
  }
  const { body } = routine.definition;
  if (body.kind === 'table')
    throw errorAt('UNRESOLVED_ROUTINE', `\`${routine.name}\` gives a table, so it belongs in FROM.`, call.at);
  const own = inside(routine, call, environment);
  const values = await valuesFor(routine, call, context, own);
  const inOrderOfParameters = matchArguments(routine, call).flatMap(
    (arg, i) => arg ?? routine.definition.parameters[i]?.default ?? [],
  );
  spellCall(call.args.some(isNamed) ? inOrderOfParameters : call.args);
  const expanded = await expandScalar(routine, body, values, own);
  if (hasSubquery(expanded)) checkQueryArguments(values, call, context);
  return expanded;
}

export async function analyzeRoutineTable(
  routine: Routine,
  call: CallSyntax,
  environment: Environment,
): Promise<Scope> {
  if (routine.kind !== 'sql' || routine.definition.body.kind !== 'table')
    throw errorAt(
      'UNRESOLVABLE_TABLE_VALUED_FUNCTION',
      `\`${routine.name}\` gives one value, so it cannot stand in FROM.`,
      call.at,
    );
  const own = inside(routine, call, environment);
  const context = contextWithoutColumns('FROM', environment);
  const values = await valuesFor(routine, call, context, own);
  checkQueryArguments(values, call, context);
  return expandTable(routine, routine.definition.body, values, own);
}

/** Resolves a new function's defaults and body, for their faults. Gives a plan that reads whatever the body does. */
export async function checkFunction(routine: SqlFunction, around: Environment): Promise<Scope['plan']> {
  const { parameters, body } = routine.definition;
  const call: CallSyntax = { kind: 'call', name: routine.name, args: [] };
  const environment = inside(routine, call, around);
  for (const parameter of parameters) if (parameter.default) await defaultOf(parameter, call, environment);
  const values = parameters.map(({ name, type }) => newAttribute(name, type));
  if (body.kind === 'table') return (await expandTable(routine, body, values, environment)).plan;
  const value = await expandScalar(routine, body, values, environment);
  return reshape({ plan: ONE_ROW, columns: [] }, [{ name: routine.name, value }]).plan;
}
