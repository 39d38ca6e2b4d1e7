import { cast, functionKind, resolveScalar } from '../functions/index.js';
import { type Expr, literal, newAttribute } from '../plan/expression.js';
import type { Generate } from '../plan/logical.js';
import { ONE_ROW } from '../plan/plan-building.js';
import type { CallSyntax, ExprSyntax } from '../plan/syntax/expression.js';
import type { LateralViewQuery } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { INT, STRING, sameType, typeName, VOID } from '../values/types.js';
import { resolveArguments } from './arguments.js';
import { evaluateAll, isConstant } from './constants.js';
import type { Environment, ExprContext } from './environment.js';
import { contextIn } from './expr-context.js';
import { type NamedExpr, reshape, type Scope } from './scope.js';
import { fieldsOf, structFrom } from './stars.js';

/** A Generate node, not yet on its input, and the columns that the generator makes of each element. */
export interface Generator {
  readonly node: Generate;
  readonly columns: readonly NamedExpr[];
}

export function isGenerator(syntax: ExprSyntax): syntax is CallSyntax {
  return syntax.kind === 'call' && functionKind(syntax.name) === 'generator';
}

function overElements(array: Expr): Generate {
  const element = newAttribute('col', array.type.kind === 'array' ? array.type.element : VOID);
  return { kind: 'generate', input: ONE_ROW, array, element, outer: false };
}

function overStructs(array: Expr, context: ExprContext): Generator {
  const node = overElements(array);
  return { node, columns: fieldsOf(node.element, context) };
}

/** Gives these rows, whose columns agree in type, for each row of the input. */
export function overRows(rows: readonly (readonly NamedExpr[])[], context: ExprContext): Generator {
  const structs = rows.map((row) => structFrom(row, context));
  return overStructs(resolveScalar('array', structs, context.environment.functions), context);
}

function mismatch({ name, at }: CallSyntax, needs: string) {
  return errorAt('DATATYPE_MISMATCH', `\`${name}\` needs ${needs}.`, at);
}

function explode(input: Expr, call: CallSyntax, context: ExprContext): Generator {
  if (input.type.kind === 'map')
    return overStructs(resolveScalar('map_entries', [input], context.environment.functions), context);
  if (input.type.kind !== 'array') throw mismatch(call, `an array or a map, not ${typeName(input.type)}`);
  const node = overElements(input);
  return { node, columns: [{ name: 'col', value: node.element }] };
}

function stack([count, ...values]: readonly Expr[], call: CallSyntax, context: ExprContext): Generator {
  const height = count?.kind === 'literal' && count.type.kind === 'int' ? Number(count.value) : 0;
  if (height < 1) throw mismatch(call, 'a positive constant number of rows first');
  const width = Math.ceil(values.length / height);
  const types = Array.from({ length: width }, (_, column) => {
    const [type = VOID, ...others] = values
      .filter((value, index) => index % width === column && value.type.kind !== 'void')
      .map((value) => value.type);
    if (others.some((other) => !sameType(other, type))) throw mismatch(call, `one type in column ${column + 1}`);
    return type;
  });
  const rows = Array.from({ length: height }, (_, row) =>
    types.map((type, column) => ({
      name: `col${column}`,
      value: cast(values[row * width + column] ?? literal(null, type), type, context.environment.functions),
    })),
  );
  return overRows(rows, context);
}

async function jsonTuple(
  json: Expr,
  keys: readonly Expr[],
  call: CallSyntax,
  context: ExprContext,
): Promise<Generator> {
  if ([json, ...keys].some(({ type }) => type.kind !== 'string')) throw mismatch(call, 'strings');
  if (!keys.every(isConstant)) throw mismatch(call, 'constant field names');
  const row = (await evaluateAll(keys, context.environment)).map((key, index) => {
    const path = literal(key === null ? null : `$['${key}']`, STRING);
    return { name: `c${index}`, value: resolveScalar('get_json_object', [json, path], context.environment.functions) };
  });
  return overRows([row], context);
}

async function generatorFor(call: CallSyntax, context: ExprContext): Promise<Generator> {
  const args = await resolveArguments(call, context);
  const [first, ...rest] = args;
  const takesSeveral = call.name === 'stack' || call.name === 'json_tuple';
  if (!first || takesSeveral !== rest.length > 0) {
    const expected = takesSeveral ? 'at least 2 arguments' : '1 argument';
    throw errorAt('WRONG_NUM_ARGS', `\`${call.name}\` takes ${expected}, not ${args.length}.`, call.at);
  }
  if (call.name === 'stack') return stack(args, call, context);
  if (call.name === 'json_tuple') return jsonTuple(first, rest, call, context);
  if (call.name.startsWith('inline')) {
    if (first.type.kind === 'array' && first.type.element.kind === 'struct') return overStructs(first, context);
    throw mismatch(call, `an array of structs, not ${typeName(first.type)}`);
  }
  const { node, columns } = explode(first, call, context);
  if (!call.name.startsWith('pos')) return { node, columns };
  const position = newAttribute('pos', INT);
  return { node: { ...node, position }, columns: [{ name: 'pos', value: position }, ...columns] };
}

/** `names` replace the generator's own column names, unless there are none. */
export async function resolveGenerator(
  call: CallSyntax,
  names: readonly string[],
  context: ExprContext,
): Promise<Generator> {
  const { node, columns } = await generatorFor(call, context);
  if (names.length > 0 && names.length !== columns.length) {
    const message = `\`${call.name}\` gives ${columns.length} columns here, but ${names.length} names were given.`;
    throw errorAt('UDTF_ALIAS_NUMBER_MISMATCH', message, call.at);
  }
  return {
    node: { ...node, outer: call.name.endsWith('_outer') },
    columns: columns.map(({ name, value }, index) => ({ name: names[index] ?? name, value })),
  };
}

/** Appends a generator's columns to a scope's. */
export function generateOver(input: Scope, { node, columns }: Generator): Scope {
  return reshape({ ...input, plan: { ...node, input: input.plan } }, [...input.columns, ...columns]);
}

export async function analyzeLateralView(
  query: LateralViewQuery,
  input: Scope,
  environment: Environment,
): Promise<Scope> {
  const { generator: call, alias } = query;
  if (functionKind(call.name) !== 'generator') {
    const code = functionKind(call.name) ? 'UNSUPPORTED_GENERATOR' : 'UNRESOLVED_ROUTINE';
    throw errorAt(code, `LATERAL VIEW needs a generator such as \`explode\`, which \`${call.name}\` is not.`, call.at);
  }
  const { node, columns } = await resolveGenerator(call, query.columns, contextIn(input, 'LATERAL VIEW', environment));
  const scope = generateOver(input, { node: { ...node, outer: node.outer || query.outer }, columns });
  const qualifier = alias === undefined ? [] : [alias];
  const generated = scope.columns.slice(input.columns.length).map((column) => ({ ...column, qualifier }));
  return { ...scope, columns: [...input.columns, ...generated] };
}
