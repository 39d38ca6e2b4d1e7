import { type FunctionContext, resolveCase, resolveScalar, resolveSubscript, storeAssign } from '../functions/index.js';
import { type Expr, literal, newAttribute } from '../plan/expression.js';
import { predicate } from '../plan/expression-tree.js';
import { errorAt } from '../sql/index.js';
import { type DataType, findField, STRING, sameType } from '../values/types.js';

interface Alignment {
  /** The first side of a union sets the order of fields. */
  readonly isFirst: boolean;
  readonly allowMissing: boolean;
  readonly functions: FunctionContext;
}

/** Changes each element of an array or value of a map, which is the last of the function's lambda parameters. */
function mapParts(
  value: Expr,
  name: string,
  types: readonly DataType[],
  change: (part: Expr) => Expr,
  functions: FunctionContext,
): Expr {
  const parameters = types.map((type) => newAttribute('part', type));
  const part = parameters.at(-1) as Expr;
  const body = change(part);
  return body === part
    ? value
    : resolveScalar(name, [value, { kind: 'lambda', parameters, body, type: body.type }], functions);
}

/** A struct of these names and values, or NULL where the original is. */
function rebuilt(original: Expr, args: readonly Expr[], functions: FunctionContext): Expr {
  const result = resolveScalar('named_struct', args, functions);
  return resolveCase([{ when: predicate('isnotnull', original), result }], undefined, functions);
}

/** Arranges the struct fields in a value so that, by position, they meet those of the same name in the other side's type. */
export function alignFields(value: Expr, other: DataType, alignment: Alignment): Expr {
  const { isFirst, allowMissing, functions } = alignment;
  const { type } = value;
  if (sameType(type, other)) return value;
  if (type.kind === 'array' && other.kind === 'array')
    return mapParts(
      value,
      'transform',
      [type.element],
      (part) => alignFields(part, other.element, alignment),
      functions,
    );
  if (type.kind !== 'struct' || other.kind !== 'struct') return value;

  const [first, second] = isFirst ? [type.fields, other.fields] : [other.fields, type.fields];
  const args = [...first, ...second.filter(({ name }) => !findField(first, name))].flatMap((field) => {
    const name = literal(field.name, STRING);
    if (findField(type.fields, field.name)) {
      const own = resolveSubscript(value, name, functions);
      return [name, alignFields(own, findField(other.fields, field.name)?.type ?? own.type, alignment)];
    }
    if (allowMissing) return [name, literal(null, field.type)];
    const message = `Only one side has a field \`${field.name}\`. To fill it with NULL, allow missing columns.`;
    throw errorAt('FIELD_NOT_FOUND', message);
  });
  return rebuilt(value, args, functions);
}

/** A stored column as the type that a reader asks for. As in Parquet, fields are found by name, and absent ones are NULL. */
export function readAs(
  value: Expr,
  wanted: DataType,
  column: string,
  functions: FunctionContext,
  convert = (part: Expr, to: DataType): Expr => storeAssign(part, to, column, functions),
): Expr {
  const { type } = value;
  if (sameType(type, wanted)) return value;
  const as = (part: Expr, partType: DataType): Expr => readAs(part, partType, column, functions, convert);
  if (type.kind === 'array' && wanted.kind === 'array')
    return mapParts(value, 'transform', [type.element], (part) => as(part, wanted.element), functions);
  if (type.kind === 'map' && wanted.kind === 'map') {
    const values = mapParts(
      value,
      'transform_values',
      [type.key, type.value],
      (part) => as(part, wanted.value),
      functions,
    );
    return convert(values, wanted);
  }
  if (type.kind !== 'struct' || wanted.kind !== 'struct') return convert(value, wanted);
  const args = wanted.fields.flatMap((field) => {
    const name = literal(field.name, STRING);
    const isStored = findField(type.fields, field.name);
    return [name, isStored ? as(resolveSubscript(value, name, functions), field.type) : literal(null, field.type)];
  });
  return rebuilt(value, args, functions);
}
