import { type FunctionContext, resolveCase, resolveScalar, resolveSubscript } from '../functions/index.js';
import { type Expr, literal, newAttribute } from '../plan/expression.js';
import { predicate } from '../plan/expression-tree.js';
import { type DataType, findField, STRING, sameType } from '../plan/types.js';
import { errorAt } from '../sql/index.js';

interface Alignment {
  /** The first side of a union sets the order of fields. */
  readonly isFirst: boolean;
  readonly allowMissing: boolean;
  readonly functions: FunctionContext;
}

/** Arranges the struct fields in a value so that, by position, they meet those of the same name in the other side's type. */
export function alignFields(value: Expr, other: DataType, alignment: Alignment): Expr {
  const { isFirst, allowMissing, functions } = alignment;
  const { type } = value;
  if (sameType(type, other)) return value;
  if (type.kind === 'array' && other.kind === 'array') {
    const element = newAttribute('element', type.element);
    const body = alignFields(element, other.element, alignment);
    if (body === element) return value;
    return resolveScalar(
      'transform',
      [value, { kind: 'lambda', parameters: [element], body, type: body.type }],
      functions,
    );
  }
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
  const result = resolveScalar('named_struct', args, functions);
  return resolveCase([{ when: predicate('isnotnull', value), result }], undefined, functions);
}
