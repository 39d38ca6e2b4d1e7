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
const widest = (texts: readonly string[]): number => texts.reduce((most, text) => Math.max(most, widthOf(text)), 3);
const spaceAfter = (text: string, width: number): string => ' '.repeat(width - widthOf(text));

function cut(text: string, most: number): string {
  if (most <= 0 || text.length <= most) return text;
  return most < 4 ? text.slice(0, most) : `${text.slice(0, most - 3)}...`;
}

function recordLines(header: readonly string[], body: readonly string[][]): string[] {
  const [nameWidth, cellWidth] = [widest(header), widest(body.flat())];
  const line = (name: string, cell: string) =>
    ` ${name}${spaceAfter(name, nameWidth)} | ${cell}${spaceAfter(cell, cellWidth)} `;
  if (body.length === 0) return ['(0 rows)'];
  return body.flatMap((cells, number) => [
    `-RECORD ${number}`.padEnd(nameWidth + cellWidth + 5, '-'),
    ...cells.map((cell, i) => line(header[i] ?? '', cell)),
  ]);
}

function gridLines(header: readonly string[], body: readonly string[][], alignRight: boolean): string[] {
  const widths = header.map((name, i) => widest([name, ...body.map((cells) => cells[i] ?? '')]));
  const pad = (cell: string, i: number): string => {
    const space = spaceAfter(cell, widths[i] ?? 0);
    return alignRight ? space + cell : cell + space;
  };
  const line = (cells: readonly string[]): string => `|${cells.map(pad).join('|')}|`;
  const rule = `+${widths.map((width) => '-'.repeat(width)).join('+')}+`;
  return [rule, line(header), rule, ...body.map(line), rule];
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
