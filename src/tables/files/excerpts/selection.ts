// Chooses the row groups and pages of a remote file that may hold rows which pass a filter.
import { parquetMetadata } from 'hyparquet';
import { sumOf } from '../../../collections/lists.js';
import type { KnownValues, RowFilter } from '../../../plan/source.js';
import type { ByteRange, RemoteFile } from '../../../storage/storage.js';
import type { Field } from '../../../values/types.js';
import { type Chunk, type Column, check, type Metadata, parseStruct, parsing, type Struct } from './metadata.js';
import { type BoundReader, boundReader, chunkValues, pageValues } from './statistics.js';

/** What is kept of a row group. */
export interface Selection {
  readonly rows: number;
  /** One for each leaf that is kept. */
  readonly chunks: readonly Chunk[];
  /** If only some rows are kept: for each chunk, the data pages that hold exactly those. */
  readonly pages?: readonly (readonly Page[])[] | undefined;
}

export interface Page extends ByteRange {
  readonly firstRow: number;
  readonly rows: number;
}

/** A column that the filter tests, under the name and type that it knows, and whose bounds nothing casts doubt on. */
export interface Tested extends Field {
  readonly column: Column;
}

interface Bounded {
  readonly name: string;
  /** Its position among the chunks that are kept. */
  readonly at: number;
  readonly read: BoundReader;
}

/** Less than this is fetched sooner than its page index. */
const MIN_BYTES_TO_INDEX = 2 ** 15;
const REPEATED = 2;

export function wholeGroups(metadata: Metadata, columns: readonly Column[], enoughRows = Infinity): Selection[] {
  const leaves = columns.flatMap((column) => column.leaves);
  const groups: Selection[] = [];
  let taken = 0;
  for (const [group, rows] of metadata.rowGroups.entries()) {
    if (rows > 0 && taken < enoughRows)
      groups.push({ rows, chunks: leaves.map((leaf) => metadata.chunk(group, leaf)) });
    taken += rows;
  }
  return groups;
}

export async function filteredGroups(
  remote: RemoteFile,
  metadata: Metadata,
  columns: readonly Column[],
  { tested, mayMatch }: { readonly tested: readonly Tested[]; readonly mayMatch: RowFilter['mayMatch'] },
  signal: AbortSignal,
): Promise<Selection[]> {
  const { bounded, groups } = parsing(() => {
    const bounded = boundedColumns(metadata, columns, tested);
    const passes = ({ chunks }: Selection): boolean =>
      mayMatch(valuesOf(bounded, ({ at, read }) => chunkValues(chunks[at] as Chunk, read)));
    return { bounded, groups: wholeGroups(metadata, columns).filter(passes) };
  });
  // The footer counts a list's elements, and the page index only its rows.
  const hasLists = columns.some(({ elements }) => elements.some((element) => element.field_3 === REPEATED));
  const indexed = groups.filter(
    ({ chunks }) => chunks.every((chunk) => chunk.offsetIndex) && bounded.some(({ at }) => chunks[at]?.columnIndex),
  );
  const bytes = sumOf(indexed, ({ chunks }) => sumOf(chunks, ({ start, end }) => end - start));
  if (hasLists || bytes < MIN_BYTES_TO_INDEX) return groups;

  const ranges = indexed.flatMap(({ chunks }) => [
    ...bounded.flatMap(({ at }) => chunks[at]?.columnIndex ?? []),
    ...chunks.flatMap((chunk) => chunk.offsetIndex ?? []),
  ]);
  const content = await remote.read(ranges, signal);
  return parsing(() => {
    const indexes = new Map<ByteRange | undefined, Struct>();
    let position = 0;
    for (const range of ranges) {
      const end = position + range.end - range.start;
      indexes.set(range, parseStruct(content.subarray(position, end)).struct);
      position = end;
    }
    return groups
      .map((group) => (indexed.includes(group) ? filteredPages(group, indexes, bounded, mayMatch) : group))
      .filter(({ rows }) => rows > 0);
  });
}

function boundedColumns(metadata: Metadata, columns: readonly Column[], tested: readonly Tested[]): Bounded[] {
  const { schema } = parquetMetadata(metadata.footer, { geoparquet: false });
  const leaves = columns.flatMap((column) => column.leaves);
  return tested.flatMap(({ name, type, column }) => {
    const [element, leaf = 0] = [schema[column.position], column.leaves[0]];
    const read = element && boundReader(element, type, Boolean(metadata.file.field_7?.[leaf]?.field_1));
    return read ? { name, at: leaves.indexOf(leaf), read } : [];
  });
}

function valuesOf(bounded: readonly Bounded[], known: (column: Bounded) => KnownValues | undefined) {
  const byName = new Map(bounded.map((column) => [column.name, known(column)]));
  return (name: string) => byName.get(name);
}

function pagesOf(chunk: Chunk, offsetIndex: Struct | undefined, groupRows: number): Page[] {
  const locations: Struct[] = offsetIndex?.field_1;
  const pages = locations.map(({ field_1: offset, field_2: bytes, field_3: firstRow }, i) => ({
    start: Number(offset),
    end: Number(offset) + bytes,
    firstRow: Number(firstRow),
    rows: Number(locations[i + 1]?.field_3 ?? groupRows) - Number(firstRow),
  }));
  check(pages[0]?.firstRow === 0 && pages[0].start >= chunk.start && pages.at(-1)?.end === chunk.end);
  check(pages.every(({ start, end, rows }, i) => rows > 0 && start < end && start === (pages[i - 1]?.end ?? start)));
  return pages;
}

/** A page cannot be cut, so rows are kept or dropped between the borders at which all the columns start a new one. */
function filteredPages(
  group: Selection,
  indexes: ReadonlyMap<ByteRange | undefined, Struct>,
  bounded: readonly Bounded[],
  mayMatch: RowFilter['mayMatch'],
): Selection {
  const { chunks } = group;
  const pages = chunks.map((chunk) => pagesOf(chunk, indexes.get(chunk.offsetIndex), group.rows));
  const starts = pages.map((own) => new Map(own.map(({ firstRow }, page) => [firstRow, page])));
  const borders = [...new Set(starts.flatMap((own) => [...own.keys()]))].sort((a, b) => a - b);
  const current = new Map<Bounded, KnownValues | undefined>();
  const spans: { from: number; to: number; isKept: boolean }[] = [];
  for (const [i, row] of borders.entries()) {
    for (const column of bounded) {
      const [page, own] = [starts[column.at]?.get(row), pages[column.at] as Page[]];
      const index = indexes.get(chunks[column.at]?.columnIndex);
      if (page === undefined || index?.field_1.length !== own.length) continue;
      current.set(column, pageValues(index, page, (own[page] as Page).rows, column.read));
    }
    if (starts.every((own) => own.has(row))) spans.push({ from: row, to: row, isKept: false });
    const span = spans.at(-1) as (typeof spans)[number];
    span.to = borders[i + 1] ?? group.rows;
    span.isKept ||= mayMatch(valuesOf(bounded, (column) => current.get(column)));
  }
  const kept = spans.filter(({ isKept }) => isKept);
  if (kept.length === spans.length) return group;
  return {
    rows: sumOf(kept, ({ from, to }) => to - from),
    chunks: chunks.map((chunk, at) => ({ ...chunk, dataStart: pages[at]?.[0]?.start as number })),
    pages: pages.map((own, at) =>
      kept.flatMap(({ from, to }) => own.slice(starts[at]?.get(from), starts[at]?.get(to))),
    ),
  };
}
