// What becomes of a row that cannot be read. It is an error, unless the user asked for it to be dropped or set apart.
import { sumOf } from '../../collections/lists.js';
import { UnshuffleError } from '../../errors/error.js';
import type { Note } from '../../plan/notes.js';
import { invalidOptions } from '../../settings/options.js';
import { counted } from '../../text/amounts.js';
import { findField, type Schema, typeName } from '../../values/types.js';
import { invalidOption, type TextOptions } from './options.js';
import type { Malformed } from './reader.js';
import type { Ground } from './survey.js';

export interface MalformedPolicy {
  readonly action: 'fail' | 'drop' | 'keep';
  /** The column for a malformed row's text. No file fills it, and it is NULL unless such rows are kept. */
  readonly column: string | undefined;
}

function corruptColumn(options: TextOptions, schema: Schema | undefined): string | undefined {
  const named = options.text('columnNameOfCorruptRecord');
  const field = findField(schema ?? [], named ?? '_corrupt_record');
  if (schema && named !== undefined && !field)
    throw invalidOptions(`The schema has no \`${named}\` to hold malformed rows. Add it as a STRING column.`);
  if (field && field.type.kind !== 'string') {
    const message = `\`${field.name}\` holds the text of malformed rows, so it must be STRING, not ${typeName(field.type).toUpperCase()}.`;
    throw new UnshuffleError('INVALID_CORRUPT_RECORD_TYPE', message);
  }
  return field?.name ?? named;
}

/** Spark's PERMISSIVE mode, given no column for their text, would pass bad rows off as NULLs. */
export function malformedPolicy(options: TextOptions, schema: Schema | undefined): MalformedPolicy {
  if (options.format === 'text') return { action: 'fail', column: undefined };
  const mode = options.text('mode')?.toUpperCase() ?? 'PERMISSIVE';
  const column = corruptColumn(options, schema);
  if (mode === 'DROPMALFORMED') return { action: 'drop', column };
  if (mode === 'PERMISSIVE' && column !== undefined) return { action: 'keep', column };
  if (mode === 'PERMISSIVE' || mode === 'FAILFAST') return { action: 'fail', column };
  throw invalidOption('mode', options.text('mode'), 'FAILFAST, PERMISSIVE or DROPMALFORMED');
}

/** Counts the rows for which any of the tests holds. The rows have their text as `raw`. */
export async function findMalformed(tests: readonly string[], ground: Ground): Promise<Malformed> {
  const { rows, files, database, signal } = ground;
  const test = `CASE ${tests.map((each) => `WHEN ${each} THEN true`).join(' ')} ELSE false END`;
  const all = rows.sql();
  const found = all
    ? await database.query(`SELECT file, count(*) FROM (${all}) WHERE ${test} GROUP BY 1`, { signal })
    : [];
  return { test, counts: new Map(found.map(([file, count]) => [files[Number(file)]?.location ?? '', Number(count)])) };
}

export function droppedNotes(
  table: string,
  files: readonly { readonly location: string }[],
  malformed: Malformed | undefined,
): Note[] {
  const faulty = files.filter(({ location }) => malformed?.counts.has(location));
  const rows = sumOf(faulty, ({ location }) => malformed?.counts.get(location) ?? 0);
  if (rows === 0) return [];
  const others = faulty.length > 1 ? ` and ${counted(faulty.length - 1, 'other file')}` : '';
  return [
    {
      code: 'MALFORMED_ROWS_DROPPED',
      cause: `${counted(rows, 'malformed row')} of ${faulty[0]?.location}${others} ${rows === 1 ? 'is' : 'are'} dropped.`,
      fix: 'To see them, read in the mode PERMISSIVE with the option columnNameOfCorruptRecord.',
      table,
    },
  ];
}
