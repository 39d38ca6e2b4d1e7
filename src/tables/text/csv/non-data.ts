// Rows that people put among a table's data: totals, units, and the header again where files were joined.
// Read as data they spoil sums and types, but any of them could be data, so the user decides.
import { quoteText } from '../../../duckdb/sql-text.js';
import { when } from '../../../functions/sql.js';
import { STRING } from '../../../values/types.js';
import { type LocalFile, tailOf } from '../content.js';
import { invalidOption, type TextOptions } from '../options.js';
import { isPartFile } from '../part-files.js';
import { matches } from '../spelling.js';
import type { Probe } from '../survey.js';
import type { Head } from './head.js';

const TOTAL = 'total(?:s|e|es)?|totaal|sum|summe|gesamt(?:summe)?|итого|всего|合計|合计|总计|합계';

/** As in `Total:`, `Subtotal` and `Oslo Total`, followed only by figures. */
const TOTAL_ROW = String.raw`[\s|]*(?:(?:[^|]+ |sub-?|zwischen)?(?:${TOTAL})):?\s*\|[^\pL]*\d[^\pL]*`;

/** A total may have a footnote or two below it. */
const LAST_LINES = 3;

const KINDS = {
  total: 'a total',
  units: 'the units, or more of the header',
  header: 'the header again',
};

export function nonDataPolicy(options: TextOptions): 'fail' | 'skip' | 'keep' {
  const policy = options.text('nonDataRows')?.toLowerCase() ?? 'fail';
  if (policy === 'fail' || policy === 'skip' || policy === 'keep') return policy;
  throw invalidOption('nonDataRows', options.text('nonDataRows'), 'fail, skip or keep');
}

/** Rows named Total that do not end a file are taken for data, as in a list of companies or a table of statistics. */
async function endsInTotal(file: LocalFile): Promise<boolean> {
  const lines = (await tailOf(file)).split(/[\r\n]+/).filter((line) => /[\p{L}\d]/u.test(line));
  return lines.slice(-LAST_LINES).some((line) => new RegExp(`(?:${TOTAL})(?!\\p{L})`, 'iu').test(line));
}

function isRow(cells: readonly string[], fields: readonly string[]): string {
  const tests = fields.map((field, index) => {
    const cell = cells[index] ?? '';
    // A file that was joined on brings its byte-order mark along.
    const spellings = index === 0 ? [cell, `\uFEFF${cell}`] : [cell];
    return `coalesce(${field}, '') IN (${spellings.map(quoteText).join(', ')})`;
  });
  return tests.join(' AND ');
}

/** SQL for the kind of a row that may not be data, or else NULL. `fields` is SQL for the row's cells. */
export async function nonDataSql(
  file: LocalFile,
  { header, units }: Head,
  fields: readonly string[],
  options: TextOptions,
): Promise<string> {
  if (nonDataPolicy(options) === 'keep' || !header || fields.length < 2 || isPartFile(file.location))
    return 'NULL::VARCHAR';
  const isTotal = matches(`concat_ws('|', ${fields.join(', ')})`, TOTAL_ROW);
  return when(
    isRow(header, fields),
    "'header'",
    ...(units ? [isRow(units, fields), "'units'"] : []),
    ...((await endsInTotal(file)) ? [isTotal, "'total'"] : []),
  );
}

/** Refuses the first row for which the column `kind` is set. */
export function nonDataProbe(kind: string): Probe {
  const fault = (found: string): string =>
    `this row looks like ${KINDS[found as keyof typeof KINDS]}. Set the option nonDataRows to skip to leave out such rows, or to keep if they are data.`;
  return {
    name: kind,
    find: (test) => when(test(kind), kind),
    spellings: { name: 'data', type: STRING, read: () => 'NULL', fault },
  };
}
