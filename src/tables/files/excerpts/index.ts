// An excerpt is a whole, valid Parquet file made of only the columns and pages of a remote one that a scan needs.
// It has no holes, so DuckDB and the kernel read it like any other.
import type { RowFilter } from '../../../plan/source.js';
import type { FilePlace, LocalFiles, RemoteFile } from '../../../storage/storage.js';
import { type Field, sameName } from '../../../values/types.js';
import { checkPages, layOut, rowsOnly } from './layout.js';
import { type Column, fetchFooter, Irregular, MAGIC, Metadata, parsing } from './metadata.js';
import { filteredGroups, wholeGroups } from './selection.js';

export interface WantedColumn extends Pick<Field, 'name'> {
  readonly fieldId?: number | undefined;
  /** How the filter knows the column, if it may go by its bounds in this file. */
  readonly testedAs?: Field | undefined;
}

export interface Wanted {
  readonly columns: readonly WantedColumn[];
  readonly filter?: RowFilter | undefined;
  /** The rows after this many are not needed. */
  readonly firstRows?: number | undefined;
  /** The file's rows, if they are known. */
  readonly rows?: number | undefined;
  /** The file's columns, if they are known. */
  readonly names?: readonly string[] | undefined;
}

/** A file this small is not worth a second request: whatever is wanted of it, or if most of its columns are. */
const [TINY_FILE_BYTES, SMALL_FILE_BYTES] = [2 ** 14, 2 ** 18];

const isSource = ({ name, fieldId }: WantedColumn, column: Column): boolean =>
  fieldId === undefined ? sameName(name, column.name) : fieldId === column.fieldId;

/** Without `wanted`, the excerpt is only the footer, as it is, and no rows can be read from it. */
export async function fetchExcerpt(
  remote: RemoteFile,
  { bytes }: FilePlace,
  wanted: Wanted | undefined,
  signal: AbortSignal,
): Promise<LocalFiles> {
  if (wanted?.columns.length === 0 && wanted.rows !== undefined) return remote.splice(rowsOnly(wanted.rows), signal);
  if (bytes > TINY_FILE_BYTES && !(wanted && isWantedWhole(wanted, bytes))) {
    try {
      const footer = await fetchFooter(remote, bytes, signal);
      if (!wanted) return await remote.splice([MAGIC, footer], signal);
      const part = await fetchPart(
        remote,
        parsing(() => new Metadata(footer, bytes)),
        wanted,
        signal,
      );
      if (part) return part;
    } catch (error) {
      // Whoever reads the whole file then finds what is wrong with it, if anything, just as on local disk.
      if (!(error instanceof Irregular)) throw error;
    }
  }
  return remote.splice([{ start: 0, end: bytes }], signal);
}

function isWantedWhole({ columns, names, firstRows }: Wanted, bytes: number): boolean {
  if (!names || firstRows !== undefined || columns.some(({ testedAs }) => testedAs)) return false;
  const unwanted = names.filter((name) => !columns.some((column) => sameName(column.name, name))).length;
  return unwanted === 0 || (bytes <= SMALL_FILE_BYTES && unwanted < names.length / 2);
}

/** Undefined if all of the file is needed. */
async function fetchPart(
  remote: RemoteFile,
  metadata: Metadata,
  wanted: Wanted,
  signal: AbortSignal,
): Promise<LocalFiles | undefined> {
  const columns = metadata.columns.filter((column) =>
    wanted.columns.some((each) => isSource(each, column) || sameName(each.name, column.name)),
  );
  if (columns.length === 0) return remote.splice(rowsOnly(metadata.rows), signal);
  const tested = wanted.columns.flatMap((each) => {
    const [column, rival] = columns.filter((candidate) => isSource(each, candidate));
    return each.testedAs && column && !rival ? { ...each.testedAs, column } : [];
  });
  const selections =
    wanted.filter && tested.length > 0
      ? await filteredGroups(remote, metadata, columns, { tested, mayMatch: wanted.filter.mayMatch }, signal)
      : parsing(() => wholeGroups(metadata, columns, wanted.firstRows));
  const hasAllRows = selections.reduce((sum, { rows }) => sum + rows, 0) === metadata.rows;
  if (hasAllRows && columns.length === metadata.columns.length) return undefined;
  const layout = parsing(() => layOut(metadata, columns, selections));
  const local = await remote.splice(layout.parts, signal);
  try {
    checkPages(String(local.paths[0]), layout);
    return local;
  } catch (error) {
    await local.release();
    throw error;
  }
}
