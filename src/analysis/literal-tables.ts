import { cast, commonType, functionKind } from '../functions/index.js';
import { newAttribute } from '../plan/expression.js';
import { ONE_ROW } from '../plan/plan-building.js';
import type { CallSyntax } from '../plan/syntax/expression.js';
import type { Query } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { BIGINT, type DataType, FLOAT, isNumeric, typeName, VOID } from '../values/types.js';
import { evaluateAll, isConstant } from './constants.js';
import { type Environment, inOrder } from './environment.js';
import { contextWithoutColumns } from './expr-context.js';
import { resolveAll } from './expressions.js';
import { generateOver, resolveGenerator } from './generators.js';
import { analyzeRoutineTable, findRoutine } from './routines.js';
import { type Scope, scopeOf } from './scope.js';

/** Unlike UNION, VALUES does not convert strings to other types, and leaves FLOAT beside an integer as FLOAT. */
function columnType(types: readonly DataType[]): DataType | undefined {
  const has = (kind: DataType['kind']) => types.some((type) => type.kind === kind);
  const type = commonType(types);
  if (has('string') && type?.kind !== 'string') return undefined;
  return type?.kind === 'double' && !has('double') && !has('decimal') ? FLOAT : type;
}

export async function analyzeValues(
  query: Extract<Query, { kind: 'values' }>,
  environment: Environment,
): Promise<Scope> {
  const invalid = (message: string) => errorAt('INVALID_INLINE_TABLE', message, query.at);
  const context = contextWithoutColumns('VALUES', environment);
  const rows = await inOrder(query.rows, (row) => resolveAll(row, context));
  const [first = []] = query.rows;
  const uneven = rows.findIndex((row) => row.length !== first.length);
  if (uneven >= 0) throw invalid(`Row ${uneven + 1} of VALUES does not have ${first.length} values, as the first has.`);
  if (!rows.every((row) => row.every(isConstant)))
    throw invalid('VALUES takes only constants. Use SELECT for the rest.');

  const output = first.map((_, index) => {
    const types = new Map(rows.map((row) => row[index]?.type ?? VOID).map((type) => [typeName(type), type]));
    const type = columnType([...types.values()]);
    if (type) return newAttribute(`col${index + 1}`, type);
    throw invalid(`Column ${index + 1} of VALUES mixes ${[...types.keys()].join(' and ')}. Cast them to one type.`);
  });
  const typed = rows.map((row) =>
    row.map((value, index) => cast(value, output[index]?.type ?? VOID, environment.functions)),
  );
  return scopeOf({ kind: 'values', rows: typed, output });
}

async function range({ args, at }: CallSyntax, environment: Environment): Promise<Scope> {
  if (args.length < 1 || args.length > 4) {
    throw errorAt('WRONG_NUM_ARGS', '`range` takes an end, or a start, an end, a step and a number of partitions.', at);
  }
  const exprs = await resolveAll(args, contextWithoutColumns('range', environment));
  if (!exprs.every(isConstant)) throw errorAt('NON_FOLDABLE_ARGUMENT', '`range` takes only constants.', at);
  const notNumbers = () => errorAt('UNEXPECTED_INPUT_TYPE', '`range` takes numbers that are not NULL.', at);
  if (!exprs.every(({ type }) => isNumeric(type) || type.kind === 'string')) throw notNumbers();
  const bounds = await evaluateAll(
    exprs.map((expr) => cast(expr, BIGINT, environment.functions)),
    environment,
  );
  if (!bounds.every((bound) => typeof bound === 'bigint')) throw notNumbers();
  const [start = 0n, end = 0n, step = 1n] = bounds.length === 1 ? [0n, ...bounds] : bounds;
  if (step === 0n) throw errorAt('FAILED_FUNCTION_CALL', 'The step of `range` cannot be 0.', at);
  return scopeOf({ kind: 'range', start, end, step, attribute: newAttribute('id', BIGINT) });
}

export async function analyzeTableFunction(call: CallSyntax, environment: Environment): Promise<Scope> {
  const routine = await findRoutine(call, environment);
  if (routine) return analyzeRoutineTable(routine, call, environment);
  if (call.name === 'range') return range(call, environment);
  if (functionKind(call.name) !== 'generator') {
    const message = `\`${call.name}\` does not give a table. FROM takes \`range\`, generators such as \`explode\`, and functions that RETURN TABLE.`;
    throw errorAt('UNRESOLVABLE_TABLE_VALUED_FUNCTION', message, call.at);
  }
  const generator = await resolveGenerator(call, [], contextWithoutColumns('FROM', environment));
  const { plan, columns } = generateOver({ plan: ONE_ROW, columns: [] }, generator);
  return { plan, columns };
}
