import { markdownTable } from 'markdown-table';
import { escapeControls } from '../../text/control-characters.js';
import { formatWallClock } from '../../values/calendar.js';
import { formatFloating } from '../../values/floating.js';
import { wallClockAt } from '../../values/time-zones.js';
import type { DataType, Schema } from '../../values/types.js';
import { jsonTypeName } from '../../values/types.js';
import type { Rows, Value } from '../../values/values.js';

export interface TableStyle {
  /** Cells are cut to this many characters, and set to the right. With 0 they are whole, and set to the left. */
  readonly truncate?: number | undefined;
  /** One line a cell. */
  readonly vertical?: boolean | undefined;
  /** The zone that timestamps are shown in. */
  readonly timeZone?: string | undefined;
}

const DOUBLE_WIDTH = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]/g;

function timestampText(iso: string, timeZone: string): string {
  const [whole = '', fraction = ''] = iso.replace('Z', '').split('.');
  const millis = Date.parse(`${whole}Z`);
  if (Number.isNaN(millis)) return iso;
  return formatWallClock(wallClockAt(BigInt(millis) * 1000n + BigInt(fraction), timeZone));
}

/** A value as Spark's `show` prints it. */
function cellText(value: Value | undefined, type: DataType, timeZone: string): string {
  if (value === null || value === undefined) return 'NULL';
  const inner = (member: Value | undefined, memberType: DataType): string => cellText(member, memberType, timeZone);
  switch (type.kind) {
    case 'float':
    case 'double':
      return formatFloating(value as number, type.kind);
    case 'timestamp':
      return timestampText(value as string, timeZone);
    case 'timestamp_ntz':
      return timestampText(value as string, 'UTC');
    case 'binary':
      return `[${Array.from(value as Uint8Array, (byte) => byte.toString(16).toUpperCase().padStart(2, '0')).join(' ')}]`;
    case 'array':
      return `[${(value as Value[]).map((item) => inner(item, type.element)).join(', ')}]`;
    case 'map':
      return `{${[...(value as Map<Value, Value>)].map(([k, v]) => `${inner(k, type.key)} -> ${inner(v, type.value)}`).join(', ')}}`;
    case 'struct':
      return `{${type.fields.map((field) => inner((value as Record<string, Value>)[field.name], field.type)).join(', ')}}`;
    default:
      return String(value);
  }
}

const widthOf = (text: string): number => text.length + (text.match(DOUBLE_WIDTH)?.length ?? 0);

function cut(text: string, most: number): string {
  if (most <= 0 || text.length <= most) return text;
  return most < 4 ? text.slice(0, most) : `${text.slice(0, most - 3)}...`;
}

/** Lines of `|a|b|`, with columns at least three wide, as Spark's are. */
function alignedLines(rows: readonly string[][], options: { align?: 'r' | 'l'; padding: boolean }): string[] {
  const narrowest = rows[0]?.map(() => '   ') ?? [];
  if (narrowest.length === 0) return rows.map(() => '||');
  return markdownTable([narrowest, ...rows], { ...options, stringLength: widthOf })
    .split('\n')
    .slice(2);
}

function recordLines(header: readonly string[], body: readonly string[][]): string[] {
  if (body.length === 0) return ['(0 rows)'];
  const pairs = body.flatMap((cells) => cells.map((cell, i) => [header[i] ?? '', cell]));
  const lines = alignedLines(pairs, { padding: true }).map((line) => line.slice(1, -1));
  return body.flatMap((_, number) => [
    `-RECORD ${number}`.padEnd(widthOf(lines[0] ?? ''), '-'),
    ...lines.slice(number * header.length, (number + 1) * header.length),
  ]);
}

function gridLines(header: string[], body: readonly string[][], alignRight: boolean): string[] {
  const rows = [header.map(() => ''), header, ...body];
  const [blank = '', names = '', ...lines] = alignedLines(rows, { align: alignRight ? 'r' : 'l', padding: false });
  const rule = blank.replaceAll('|', '+').replaceAll(' ', '-');
  return [rule, names, rule, ...lines, rule];
}

/** Rows as the table that Spark's `show` prints. */
export function formatRows(
  { schema, rows }: Rows,
  { truncate = 0, vertical, timeZone = 'UTC' }: TableStyle = {},
): string {
  const header = schema.map(({ name }) => escapeControls(name));
  const body = rows.map((row) =>
    schema.map(({ type }, i) => cut(escapeControls(cellText(row[i], type, timeZone)), truncate)),
  );
  return (vertical ? recordLines(header, body) : gridLines(header, body, truncate > 0)).join('\n');
}

function treeLines(name: string, type: DataType, remark: string, indent: string): string[] {
  const deeper = `${indent}    |`;
  const lines = [`${indent}-- ${escapeControls(name)}: ${jsonTypeName(type)}${remark}`];
  if (type.kind === 'struct') lines.push(...fieldLines(type.fields, deeper));
  if (type.kind === 'array') lines.push(...treeLines('element', type.element, ' (containsNull = true)', deeper));
  if (type.kind === 'map') {
    lines.push(
      ...treeLines('key', type.key, '', deeper),
      ...treeLines('value', type.value, ' (valueContainsNull = true)', deeper),
    );
  }
  return lines;
}

function fieldLines(fields: Schema, indent: string): string[] {
  return fields.flatMap(({ name, type }) => treeLines(name, type, ' (nullable = true)', indent));
}

/** A schema as the tree that Spark's `printSchema` prints. */
export function formatSchema(schema: Schema): string {
  return ['root', ...fieldLines(schema, ' |')].join('\n');
}
