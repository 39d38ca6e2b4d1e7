import { UnshuffleError } from '../../errors/error.js';
import { literal } from '../../plan/expression.js';
import { nameSql } from '../../sql/index.js';
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  type DataType,
  DOUBLE,
  decimal,
  isNumeric,
  MAX_PRECISION,
  STRING,
  structOf,
  VOID,
} from '../../values/types.js';
import { commonType } from '../coercion.js';
import { scalar } from '../definition.js';
import { requireConstant, sqlName } from '../parameters.js';
import { type Json, parseJson } from './document.js';

function merge(a: DataType, b: DataType): DataType {
  if (a.kind === 'void' || b.kind === 'void') return a.kind === 'void' ? b : a;
  if (a.kind === 'array' && b.kind === 'array') return arrayOf(merge(a.element, b.element));
  if (a.kind !== 'struct' || b.kind !== 'struct')
    return ((a.kind === b.kind || (isNumeric(a) && isNumeric(b))) && commonType([a, b])) || STRING;
  const types = new Map<string, DataType>();
  for (const { name, type } of [...a.fields, ...b.fields]) types.set(name, merge(types.get(name) ?? VOID, type));
  return structOf([...types].map(([name, type]) => ({ name, type })));
}

function typeOf(json: Json): DataType {
  if (json.kind === 'array') return arrayOf(json.items.map(typeOf).reduce(merge, VOID));
  if (json.kind === 'object') return structOf(json.entries.map(([name, value]) => ({ name, type: typeOf(value) })));
  if (json.kind !== 'integer')
    return { string: json.text ? STRING : VOID, fraction: DOUBLE, boolean: BOOLEAN, null: VOID }[json.kind];
  if (BigInt.asIntN(64, BigInt(json.text)) === BigInt(json.text)) return BIGINT;
  const digits = json.text.replace('-', '').length;
  return digits <= MAX_PRECISION ? decimal(digits, 0) : DOUBLE;
}

/** Fields are in order of name. Undefined for a struct with none, which Spark leaves out. */
function spell(type: DataType): string | undefined {
  if (type.kind === 'array') return spell(type.element)?.replace(/.*/s, 'ARRAY<$&>');
  if (type.kind !== 'struct') return sqlName(type.kind === 'void' ? STRING : type);
  const fields = type.fields
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name, type: inner }) => {
      const spelt = spell(inner);
      return spelt ? `${nameSql(name)}: ${spelt}` : [];
    });
  return fields.length > 0 ? `STRUCT<${fields.join(', ')}>` : undefined;
}

export const SCHEMA_OF_JSON = scalar({
  name: 'schema_of_json',
  usage: 'schema_of_json(json)',
  summary: 'The schema of a literal sample, for `from_json`.',
  takes: [STRING],
  rewrite([sample]) {
    const json = parseJson(String(requireConstant(sample, 'The sample of schema_of_json')), 'record');
    if (!json)
      throw new UnshuffleError('MALFORMED_RECORD_IN_PARSING', 'The sample of schema_of_json is not valid JSON.');
    return literal(spell(typeOf(json)) ?? (json.kind === 'array' ? 'ARRAY<STRUCT<>>' : 'STRUCT<>'), STRING);
  },
});
