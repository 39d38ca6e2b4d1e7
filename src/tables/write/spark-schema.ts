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

/** Parquet holds an interval as a plain integer. Spark knows it for one only by this entry in the footer. */
export function sparkSchemaFooter(fields: Schema): Record<string, string> {
  const json = sparkSchemaJson(fields);
  return json.includes(':"interval ') ? { 'org.apache.spark.sql.parquet.row.metadata': json } : {};
}
