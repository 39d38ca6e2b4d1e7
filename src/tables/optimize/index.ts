import { mapConcurrently } from '../../collections/map-concurrently.js';
import { UnshuffleError } from '../../errors/error.js';
import type { Layout } from '../../plan/layout.js';
import { optionValue } from '../../settings/options.js';
import { folderOf } from '../../storage/index.js';
import { tableFormat } from '../formats.js';
import { changeLayout, sameLayout } from '../layout/change.js';
import { checkLayout } from '../layout/check.js';
import { filterByPartition } from '../partition-groups.js';
import { keepPublications } from '../publications.js';
import type { StagedFile, Table, TableEnvironment, TableFile } from '../table.js';
import type { WriteOptions } from '../write/index.js';
import { cluster } from './clustering.js';
import { compact } from './compaction.js';
import { estimator } from './estimates.js';
import { filesNeeded, isStaged, type Piece, total } from './piece.js';
import { clusteringOf, limitsOf, type OptimizeRequest } from './request.js';
import { FileRewriter, pieceOf } from './rewriter.js';

interface Amount {
  readonly files: number;
  readonly bytes: number;
}

export type OptimizeReport = Readonly<Record<'before' | 'after' | 'removed' | 'added', Amount>>;

const amountOf = (pieces: readonly Piece[]): Amount => ({ files: pieces.length, bytes: total(pieces, 'bytes') });

/** Oldest first, which for appended data is the order of its rows. */
async function listPieces(
  table: Table,
  { keep, signal }: OptimizeRequest,
  { database }: TableEnvironment,
): Promise<Piece[]> {
  const listing = await table.list(undefined, signal);
  const all = [...listing.files, ...(listing.missing ?? [])];
  const files: readonly (TableFile & Pick<Piece, 'deletedRows'>)[] = keep ? await filterByPartition(all, keep) : all;
  const countRows = async (file: TableFile): Promise<number> => {
    const read = await table.read([file], { columns: [], signal });
    const [[rows] = []] = await database.query(`SELECT count(*) FROM (${read.sql})`, { signal }).finally(read.release);
    return Number(rows);
  };
  const ordered = files.toSorted((a, b) => a.modified - b.modified || (a.path < b.path ? -1 : 1));
  return mapConcurrently(ordered, { concurrency: database.concurrency, signal }, async (file) => {
    const { partition, bucket, bytes, deletedRows, sorted, tags } = file;
    // Other programs read a Parquet table's values from its folders' names, and `month=01` is not `month=1` to all of them.
    const folder = tableFormat(table.format).isPlainFolder ? folderOf(file.path) : undefined;
    const rows = file.rows ?? (await countRows(file));
    return { folder, partition, bucket, bytes, rows, deletedRows, sorted, tags, file };
  });
}

/** Whether a layout keeps rows in the files, and the order, that another put them in. */
function keepsFiles(before: Layout, after: Layout): boolean {
  return sameLayout({ ...before, clusterBy: [] }, { ...after, clusterBy: [] });
}

/** Compacts or clusters a table's files, after giving them a new layout if one is asked for, in one commit. */
export async function optimizeTable(
  table: Table,
  request: OptimizeRequest,
  environment: TableEnvironment,
): Promise<OptimizeReport> {
  const { name, schema, format, properties } = table;
  const { signal, onProgress, full } = request;
  const layout = checkLayout(changeLayout(table.layout, request.layout), schema, format, environment.settings);
  const isNewLayout = !sameLayout(layout, table.layout);
  if (isNewLayout && request.keep) {
    throw new UnshuffleError('INVALID_LAYOUT', 'A new layout holds for the whole table. Leave out the WHERE.');
  }
  const operation = 'OPTIMIZE';
  const definition = keepPublications(
    { name, operation, before: table, after: { schema, layout, properties } },
    environment.settings,
  );
  const limits = limitsOf(request.options, environment);
  const clustering = clusteringOf(request.zOrderBy, schema, layout);
  const before = await listPieces(table, request, environment);

  const transaction = request.dryRun ? undefined : await table.begin();
  try {
    const stagingFolder = transaction?.stagingFolder ?? '';
    const maxRecordsPerFile = Number.isFinite(limits.rows) ? limits.rows : 0;
    const activity = `optimizing ${name}`;
    const compression = optionValue(request.options, 'compression')?.toLowerCase();
    const options = {
      schema,
      layout,
      stagingFolder,
      format,
      compression,
      maxRecordsPerFile,
      activity,
      signal,
      onProgress,
    };
    const workshop = { source: table, options, environment };
    const rewriter = transaction ? new FileRewriter(workshop, limits) : estimator(workshop, limits);

    const movesAll = !keepsFiles(table.layout, layout);
    const isMisplaced = (piece: Piece): boolean => movesAll || Boolean(layout.bucketing && piece.bucket === undefined);
    const misplaced = before.filter(isMisplaced);
    const placed = before
      .filter((piece) => !isMisplaced(piece))
      .concat(misplaced.length > 0 ? await rewriter.spread(misplaced) : []);
    const old = new Set(before);
    const mustRewrite = (piece: Piece): boolean =>
      (full && old.has(piece)) || (layout.sortBy.length > 0 && !piece.sorted);
    const after = await (clustering
      ? cluster(placed, { clustering, limits, full }, rewriter)
      : compact(placed, limits, mustRewrite, rewriter));

    const kept = new Set(after);
    const [removed, added] = [before.filter((piece) => !kept.has(piece)), after.filter((piece) => !old.has(piece))];
    signal?.throwIfAborted();
    if (removed.length > 0 || isNewLayout) {
      await transaction?.commit({
        operation,
        definition,
        added: added.map((piece) => piece.file).filter(isStaged),
        replaced: { kind: 'files', files: removed.map((piece) => piece.file as TableFile) },
        // Files appended meanwhile would have the old layout.
        readTable: movesAll,
      });
    }
    return { before: amountOf(before), after: amountOf(after), removed: amountOf(removed), added: amountOf(added) };
  } finally {
    await transaction?.close();
  }
}

/** Clusters the files of a write before they are committed, if there are enough rows for a query to skip some. */
export async function clusterStaged(
  files: readonly StagedFile[],
  options: WriteOptions,
  environment: TableEnvironment,
): Promise<readonly StagedFile[]> {
  const clustering = clusteringOf([], options.schema, options.layout);
  const { maxRecordsPerFile } = options;
  const limits = limitsOf(
    maxRecordsPerFile === undefined ? {} : { maxRecordsPerFile: String(maxRecordsPerFile) },
    environment,
  );
  const pieces = files.map((file) => pieceOf(file, false));
  if (!clustering || filesNeeded(pieces, limits) === 1) return files;
  const rewriter = new FileRewriter({ source: undefined, options, environment }, limits);
  const clustered = await cluster(pieces, { clustering, limits, full: true }, rewriter);
  return clustered.map((piece) => piece.file).filter(isStaged);
}
