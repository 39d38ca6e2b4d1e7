import { UnshuffleError } from '../../../errors/error.js';
import { type Field, isNested, type Schema, sameName, typeName } from '../../../values/types.js';
import { errorIn, type LocalFile } from '../content.js';
import type { Request } from '../reader.js';
import type { Head } from './head.js';

export function refuseNested(schema: readonly Field[]): void {
  const nested = schema.find(({ type }) => isNested(type));
  if (!nested) return;
  throw new UnshuffleError(
    'UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE',
    `CSV cannot hold \`${nested.name}\`, which is ${typeName(nested.type)}. Keep it as text, with to_json and from_json.`,
  );
}

/** As in Spark, a name that is missing or repeated takes its position. */
function headerNames({ header, width }: Head): string[] {
  const names = Array.from({ length: width }, (_, index) => header?.[index]?.trim() ?? '');
  const lowered = names.map((name) => name.toLowerCase());
  const taken = new Set(lowered);
  return names.map((name, index) => {
    const key = name.toLowerCase();
    if (name !== '' && lowered.indexOf(key) === lowered.lastIndexOf(key)) return name;
    let numbered = `${name || '_c'}${index}`;
    while (taken.has(numbered.toLowerCase())) numbered += '_';
    taken.add(numbered.toLowerCase());
    return numbered;
  });
}

/**
 * A schema may rename all the columns, as in Spark, or name those that the header leaves blank. Where only some names
 * match, the others may as well be different columns.
 */
function renames(names: readonly string[], header: readonly (string | null | undefined)[], declared: Schema): boolean {
  const isInHeader = ({ name }: Field): boolean => names.some((other) => sameName(name, other));
  const keepsName = (field: Field, index: number): boolean =>
    sameName(field.name, names[index] ?? '') || (!header[index]?.trim() && !isInHeader(field));
  return names.length === declared.length && (!declared.some(isInHeader) || declared.every(keepsName));
}

/** The column that each of a file's fields belongs to. */
export function columnNames(file: LocalFile, head: Head, { declared, options }: Request): string[] {
  const names = headerNames(head);
  if (!declared) return names;
  if (!head.header || options.flag('enforceSchema') || renames(names, head.header, declared))
    return names.map((_, index) => declared[index]?.name ?? '');
  const missing = declared.find((field) => !names.some((name) => sameName(name, field.name)));
  // A file may lack a column. If it also has one to spare, a name is more likely misspelt.
  if (!missing || names.every((name) => declared.some((field) => sameName(name, field.name)))) return names;
  const problem = `the header has no \`${missing.name}\`, only ${names.join(', ')}.`;
  throw errorIn(file, head.skip, `${problem} Correct the schema, or set enforceSchema to match by position.`);
}
