import { escapeControls } from '../text/control-characters.js';
import { type DataType, type Schema, typeName } from '../values/types.js';

export interface RowType {
  readonly table: string;
  readonly schema: Schema;
}

/** An interface of one of these names would hide a type that the file uses. */
const USED_NAMES = ['ReadonlyMap', 'Uint8Array', 'Tables'];

const SCALARS: Partial<Record<DataType['kind'], string>> = {
  boolean: 'boolean',
  tinyint: 'number',
  smallint: 'number',
  int: 'number',
  float: 'number',
  double: 'number',
  bigint: 'bigint',
  binary: 'Uint8Array',
};

function keyText(name: string): string {
  if (/^[A-Za-z_$][\w$]*$/.test(name)) return name;
  const spelt = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(name).replace(/[\p{Cc}\u2028\u2029]/gu, spelt);
}

const comment = (text: string): string => `/** ${escapeControls(text).replaceAll('*/', '*\\/')} */`;

function valueText(type: DataType): string {
  switch (type.kind) {
    case 'array':
      return `readonly (${orNull(type.element)})[]`;
    case 'map':
      return `ReadonlyMap<${valueText(type.key)}, ${orNull(type.value)}>`;
    case 'struct':
      return `{ ${type.fields.map((field) => `${keyText(field.name)}: ${orNull(field.type)}`).join('; ')} }`;
    default:
      return SCALARS[type.kind] ?? 'string';
  }
}

const orNull = (type: DataType): string => (type.kind === 'void' ? 'null' : `${valueText(type)} | null`);

/** `sales.daily_orders` is `SalesDailyOrders`. */
function interfaceName(table: string, taken: ReadonlySet<string>): string {
  const words = table.match(/[A-Za-z0-9]+/g) ?? [];
  const joined = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
  const base = /^[A-Z]/.test(joined) ? joined : `Table${joined}`;
  let name = base;
  for (let count = 2; taken.has(name); count += 1) name = `${base}${count}`;
  return name;
}

/** A TypeScript module with an interface for each table, and `Tables`, which lists them by name. */
export function rowTypesText(types: readonly RowType[]): string {
  const taken = new Set(USED_NAMES);
  const listed: string[] = [];
  const interfaces = types.map(({ table, schema }) => {
    const name = interfaceName(table, taken);
    taken.add(name);
    listed.push(`  ${keyText(table)}: ${name};`);
    const fields = schema.flatMap(({ name: column, type, notNull }) => [
      `  ${comment(typeName(type))}`,
      `  ${keyText(column)}: ${notNull ? valueText(type) : orNull(type)};`,
    ]);
    return [`export interface ${name} {`, ...fields, '}'].join('\n');
  });
  const index = ['export interface Tables {', ...listed, '}'].join('\n');
  return ['// Printed by `unshuffle types`. Run it again when a table changes.', ...interfaces, index].join('\n\n');
}
