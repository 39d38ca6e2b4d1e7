import type { DataType, Schema, Value } from '../index.js';
import { shortestFloat } from '../values/floating.js';

/** JSON itself escapes only the first 32 control characters, and a terminal obeys the rest too. */
function escapeRest(json: string): string {
  return json.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

const quote = (text: string): string => escapeRest(JSON.stringify(text));

/** A report as indented JSON. Its BIGINTs are counts, which a number holds exactly. */
export function reportJson(report: unknown): string {
  const plain = (_: string, value: unknown): unknown =>
    typeof value === 'bigint' ? Number(value) : value instanceof Map ? Object.fromEntries(value) : value;
  return escapeRest(JSON.stringify(report, plain, 2));
}

/** A value that is not NULL as text that loses nothing: BINARY in base64, and nested values as JSON. */
export function exactText(value: Value, type: DataType): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (typeof value === 'object') return valueJson(value, type);
  if (Object.is(value, -0)) return '-0.0';
  return String(type.kind === 'float' ? shortestFloat(value as number) : value);
}

/** A BIGINT is a number with all its digits. A DECIMAL is a string, as in the library, and so are NaN and Infinity. */
function valueJson(value: Value | undefined, type: DataType): string {
  if (value === null || value === undefined) return 'null';
  switch (type.kind) {
    case 'array':
      return `[${(value as Value[]).map((item) => valueJson(item, type.element)).join(',')}]`;
    case 'map':
      return `{${[...(value as Map<Value, Value>)].map(([k, v]) => `${quote(exactText(k, type.key))}:${valueJson(v, type.value)}`).join(',')}}`;
    case 'struct':
      return objectWriter(type.fields)(type.fields.map(({ name }) => (value as Record<string, Value>)[name] ?? null));
    default: {
      const isBare = typeof value === 'bigint' || typeof value === 'boolean' || Number.isFinite(value);
      return isBare ? exactText(value, type) : quote(exactText(value, type));
    }
  }
}

export function objectWriter(schema: Schema): (row: readonly Value[]) => string {
  const keys = schema.map(({ name }) => quote(name));
  return (row) => `{${schema.map(({ type }, i) => `${keys[i]}:${valueJson(row[i], type)}`).join(',')}}`;
}
