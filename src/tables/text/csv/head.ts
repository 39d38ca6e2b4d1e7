// Finds the separator and the header in a file's first rows. DuckDB's own sniffer passes over rows that it cannot place.
import { escapeRegex } from '../../../functions/datetime/reading.js';
import { errorIn, headOf, type LocalFile } from '../content.js';
import type { TextOptions } from '../options.js';
import { isPartFile } from '../part-files.js';

const SEPARATORS = [',', ';', '\t', '|'];
const MAX_ROWS = 100;
const MAX_TITLES = 10;
/** Values that a column of figures may hold. */
const NOT_A_UNIT = /^(#?n\/?a|nan|null|none|[+-]?inf(inity)?)$|\d\d|^\W*\d/i;

interface Row {
  /** How many rows, empty ones too, come before it. */
  readonly index: number;
  readonly cells: readonly string[];
  /** The number of cells up to the last that is filled. */
  readonly reach: number;
}

export interface Head {
  readonly separator: string;
  /** The rows before the data. */
  readonly skip: number;
  readonly width: number;
  /** As typed, with their padding. */
  readonly header: readonly string[] | undefined;
  /** The first row below the header, if it seems to give the units of the figures. */
  readonly units: readonly string[] | undefined;
}

const isFilled = (cell: string | undefined): boolean => Boolean(cell?.trim());
const isFigure = (cell = ''): boolean => /^[\s(+-]*\d[\d\s.,:/TZ)+-]*$/.test(cell);

function rowsOf(text: string, separator: string, options: TextOptions): Row[] {
  const { quote } = options;
  const comment = options.character('comment');
  const [s, q, e] = [separator, quote, options.character('escape') || '\\'].map(escapeRegex);
  const quoted = quote ? ` ?${q}((?:${q}${q}|${e === q ? '' : `${e}${q}|`}(?!${q})[^])*)${q} *?` : '(?!)()';
  const cell = new RegExp(String.raw`(?:${quoted}|([^\r\n]*?))(${s}|\r\n|\r|\n|$)`, 'y');
  const wholeLine = /()([^\r\n]*)(\r\n|\r|\n|$)/y;
  const rows: Row[] = [];
  let cells: string[] = [];
  for (let at = 0; rows.length < MAX_ROWS + (options.count('skipRows') ?? 0) && (at < text.length || cells.length); ) {
    const pattern = comment && cells.length === 0 && text.startsWith(comment, at) ? wholeLine : cell;
    pattern.lastIndex = at;
    const [all = '', inner, bare = '', end] = pattern.exec(text) ?? [];
    at += all.length;
    cells.push(inner?.replace(new RegExp(`(?:${e}|${q})(?=${q})(.)`, 'g'), '$1') ?? bare);
    if (end === separator) continue;
    rows.push({ index: rows.length, cells, reach: cells.map(isFilled).lastIndexOf(true) + 1 });
    cells = [];
  }
  return rows;
}

/**
 * How many of the filled rows are titles above the header. A row is taken for one only if it is sparse, full names
 * follow, and a gap or figures under those names bear it out: otherwise a row of data would be lost as the header.
 */
function countTitles(rows: readonly Row[]): number {
  const reach = Math.max(...rows.map((row) => row.reach));
  const isSparse = ({ cells }: Row): boolean =>
    cells.filter(isFilled).length <= Math.min(reach - 1, Math.max(2, reach / 2));
  const at = rows.findIndex((row) => !isSparse(row));
  const [above, header, below] = [rows[at - 1], rows[at], rows.slice(at + 1)];
  if (!above || !header || at > MAX_TITLES || below[0]?.cells.length !== header.cells.length) return 0;
  if (rows.slice(0, at).some(({ cells, reach }) => reach > 1 && isFigure(cells[0]))) return 0;
  const names = header.cells.slice(0, reach);
  // A header such as `,name` lacks only the name of an index.
  const isIndexed = above.reach === reach && above.cells.slice(1, reach).every(isFilled);
  const areNames = names.length === reach && names.every((name) => isFilled(name) && !isFigure(name));
  const hasFigures = names.some((_, column) => {
    const values = below.map(({ cells }) => cells[column]).filter(isFilled);
    return values.length > 0 && values.every(isFigure);
  });
  return areNames && !isIndexed && (hasFigures || header.index > above.index + 1) ? at : 0;
}

/** A row of units has words only above figures, and none that stands for a missing value. */
function unitsOf([first, ...below]: readonly Row[], options: TextOptions): readonly string[] | undefined {
  const isAboveFigures = (column: number): boolean => {
    const values = below.map(({ cells }) => cells[column]).filter(isFilled);
    return values.length > 1 && values.every(isFigure);
  };
  const filled = [...(first?.cells.entries() ?? [])].filter(([, cell]) => isFilled(cell));
  const isUnit = ([column, cell]: [number, string]): boolean =>
    !isFigure(cell) &&
    !NOT_A_UNIT.test(cell.trim()) &&
    cell !== options.text('nullValue') &&
    (isAboveFigures(column) || /^\s*(-|\[.*\]|\(.*\))\s*$/.test(cell));
  return filled.every(isUnit) && filled.some(([column]) => isAboveFigures(column)) ? first?.cells : undefined;
}

/** The head, if the separator were this one, and the share of the rows that would then be as wide as the first. */
function tryHead(rows: readonly Row[], separator: string, file: LocalFile, options: TextOptions) {
  const hasHeader = options.flag('header') ?? false;
  const given = options.count('skipRows');
  const filled = rows.filter(
    ({ index, reach, cells }) => index >= (given ?? 0) && (reach > 0 || (!hasHeader && cells.length > 1)),
  );
  const mayHaveTitles = hasHeader && given === undefined && !isPartFile(file.location);
  const table = filled.slice(mayHaveTitles ? countTitles(filled) : 0);
  const [first] = table;
  const reach = Math.max(...table.map((row) => row.reach));
  const full = first?.cells.length ?? 1;
  const width = hasHeader ? Math.min(full, reach) : full;
  const isParted = full > 1 && (table.length === 1 || table.some((row) => row !== first && row.cells.length > 1));
  const head: Head = {
    separator,
    skip: hasHeader && first ? first.index + 1 : (given ?? 0),
    width,
    header: hasHeader ? first?.cells.slice(0, width) : undefined,
    units: hasHeader ? unitsOf(table.slice(1), options) : undefined,
  };
  const agreement = isParted ? table.filter(({ cells }) => cells.length === full).length / table.length : 0;
  const [, second, ...others] = table.map(({ cells }) => cells.length);
  const isTableBelow =
    mayHaveTitles && full === 1 && second !== 1 && others.length > 0 && others.every((n) => n === second);
  return { head, agreement, isTableBelow, isEmpty: hasHeader ? !first : rows.length === 0 };
}

/** Undefined for an empty file. `declaredWidth` counts the columns of the user's schema. */
export async function readHead(file: LocalFile, options: TextOptions, declaredWidth = 0): Promise<Head | undefined> {
  const { text, isWhole } = await headOf(file);
  const hint = /^"?sep=([^\r\n"])"?(?=[\r\n])/i.exec(text);
  const stated = options.separator ?? hint?.[1];
  const hasHeader = options.flag('header');
  // With neither a header nor a schema to go by, a line with no comma is one value, as in Spark.
  const candidates = stated ? [stated] : hasHeader || declaredWidth > 1 ? SEPARATORS : [','];
  const tried = candidates
    .map((separator) => {
      const rows = rowsOf(text.slice(hint?.[0].length ?? 0), separator, options);
      return tryHead(isWhole || rows.length === 1 ? rows : rows.slice(0, -1), separator, file, options);
    })
    .sort((a, b) => b.agreement - a.agreement || (a.agreement && b.head.width - a.head.width));
  const [best, rival] = tried;
  if (!best || best.isEmpty) {
    if (isWhole && text.split(/\r\n?|\n/).length <= MAX_ROWS) return undefined;
    throw errorIn(file, MAX_ROWS, 'there is no header up to here. Set the option skipRows to the rows above it.');
  }
  if (best.agreement > 0 && best.agreement === rival?.agreement && best.head.width === rival.head.width) {
    const both = [best, rival].map(({ head }) => JSON.stringify(head.separator)).join(' and ');
    throw errorIn(file, 1, `${both} could each be the separator. Set the option sep.`, 'UNABLE_TO_INFER_SCHEMA');
  }
  if (best.agreement === 0 && tried.some((other) => other !== best && other.isTableBelow)) {
    const problem =
      "this may be a title or the name of the only column. Set the option skipRows if it is a title, or else sep to ','.";
    throw errorIn(file, best.head.skip, problem, 'UNABLE_TO_INFER_SCHEMA');
  }
  if (hasHeader) return best.head;
  return { ...best.head, skip: Math.max(best.head.skip, hint ? 1 : 0), width: declaredWidth || best.head.width };
}
