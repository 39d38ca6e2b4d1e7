import { type DataType, jsonTypeName, type Schema } from '../../values/types.js';

function typeJson(type: DataType): unknown {
  switch (type.kind) {
    case 'array':
      return { type: 'array', elementType: typeJson(type.element), containsNull: true };
    case 'map':
      return { type: 'map', keyType: typeJson(type.key), valueType: typeJson(type.value), valueContainsNull: true };
    case 'struct':
      return {
        type: 'struct',
        fields: type.fields.map(({ name, type }) => ({ name, type: typeJson(type), nullable: true, metadata: {} })),
      };
    default:
      return jsonTypeName(type);
  }
}

export const sparkSchemaJson = (fields: Schema): string => JSON.stringify(typeJson({ kind: 'struct', fields }));
