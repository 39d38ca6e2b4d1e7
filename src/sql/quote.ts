import type { DataType } from '../values/types.js';
import { typeName } from '../values/types.js';

export function quoteIdentifier(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

/** Quoted only where it must be. */
export function nameSql(name: string): string {
  return /^[a-z_]\w*$/i.test(name) ? name : quoteIdentifier(name);
}

/** A Spark string literal. `$` is escaped before `{`, or Spark would substitute a variable there. */
export function quoteString(text: string): string {
  const escaped = text
    .replace(/['\\]/g, '\\$&')
    .replace(/\p{Cc}|\$(?=\{)/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `'${escaped}'`;
}

/** A type as Spark's SQL spells it. */
export function typeSql(type: DataType): string {
  switch (type.kind) {
    case 'array':
      return `ARRAY<${typeSql(type.element)}>`;
    case 'map':
      return `MAP<${typeSql(type.key)}, ${typeSql(type.value)}>`;
    case 'struct':
      return `STRUCT<${type.fields.map((field) => `${nameSql(field.name)}: ${typeSql(field.type)}`).join(', ')}>`;
    default:
      return typeName(type).toUpperCase();
  }
}
