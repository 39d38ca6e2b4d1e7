import { hasCode } from '../errors/error.js';
import { dependsOnlyOn } from '../physical/join-keys.js';
import type { ScanFiles } from '../physical/plan.js';
import { exactly, isDecidable, mayGive } from '../physical/pruning/bounds.js';
import { pruneFiles } from '../physical/pruning/files.js';
import { pinnedValues } from '../physical/pruning/pinned.js';
import { type Attribute, type Expr, literal } from '../plan/expression.js';
import { allOf, attributesOf, conjunctsOf, mapOperands, operandsOf, someExpr } from '../plan/expression-tree.js';
import type { LogicalPlan, Scan } from '../plan/logical.js';
import type { DataFile, ListingFilter, PartitionSelector, Source } from '../plan/source.js';
import { childrenOf } from '../rules/traversal.js';
import { partitionKey, partitionOfFile } from '../tables/partition-groups.js';
import { isNested } from '../values/types.js';
import { testPartitions, valuesOf } from './duckdb/probes.js';
import type { Run } from './run.js';

/** A fault in an expression is left for the query itself to meet, if it ever evaluates it. */
export async function unlessItFails<T>(work: Promise<T>, run: Run): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (run.signal?.aborted || hasCode(error, 'SESSION_CLOSED')) throw error;
    return undefined;
  }
}

function constantsIn(expr: Expr): Expr[] {
  if (expr.kind === 'literal' || expr.kind === 'lambda') return [];
  // A user's function with no arguments is there to give each row a value of its own.
  const varies = someExpr(expr, (part) => part.kind === 'call' && part.udf !== undefined && part.args.length === 1);
  const isConstant = attributesOf(expr).length === 0 && !isNested(expr.type) && !varies;
  return isConstant ? [expr] : operandsOf(expr).flatMap(constantsIn);
}

/** Works out parts such as `date_sub(current_date(), 7)`, since only a literal can prune. */
async function foldConstants(filters: readonly Expr[], run: Run): Promise<readonly Expr[]> {
  const constants = filters.flatMap(constantsIn);
  if (constants.length === 0) return filters;
  const values = await unlessItFails(valuesOf(constants, run), run);
  if (!values) return filters;
  const folded = new Map(constants.map((constant, i) => [constant, literal(values[i] ?? null, constant.type)]));
  const fold = (expr: Expr): Expr => folded.get(expr) ?? mapOperands(expr, fold);
  return filters.map(fold);
}

/** The scan's attribute for each partition column, where it reads that column. */
function partitionColumnsOf({ source, output }: Scan): (Attribute | undefined)[] {
  return source.layout.partitionBy.map((name) => output.find((column) => column.name === name));
}

function partitionSelector(scan: Scan, filters: readonly Expr[], run: Run): PartitionSelector | undefined {
  const { partitionBy } = scan.source.layout;
  const columns = partitionColumnsOf(scan);
  const relevant = filters.filter((filter) => attributesOf(filter).some(({ name }) => partitionBy.includes(name)));
  if (relevant.length === 0) return undefined;
  const mayMatch = mayGive(allOf(relevant));
  return {
    pinned: (depth) => pinnedValues(allOf(relevant), partitionBy[depth] ?? ''),
    async keep(prefixes) {
      const simple = prefixes.map((prefix) =>
        mayMatch(({ name }) => {
          const value = prefix[partitionBy.indexOf(name)];
          return value === undefined ? undefined : exactly(value);
        }),
      );
      const known = columns.slice(0, prefixes[0]?.length ?? 0);
      const hard = relevant.filter(
        (filter) =>
          !isDecidable(filter) &&
          dependsOnlyOn(
            filter,
            known.flatMap((column) => column ?? []),
          ),
      );
      const tested =
        hard.length > 0 ? await unlessItFails(testPartitions(allOf(hard), known, prefixes, run), run) : undefined;
      return simple.map((kept, i) => kept && (tested?.[i] ?? true));
    },
  };
}

function listingFilter(filters: readonly Expr[]): ListingFilter | undefined {
  if (filters.length === 0) return undefined;
  const mayMatch = mayGive(allOf(filters));
  const pins = new Map<string, ReturnType<typeof pinnedValues>>();
  return {
    pinned(column) {
      if (!pins.has(column)) pins.set(column, pinnedValues(allOf(filters), column));
      return pins.get(column);
    },
    mayMatch: (column, bounds) => mayMatch(({ name }) => (name === column ? bounds : undefined)),
  };
}

async function countUnlisted(source: Source, listed: readonly DataFile[], run: Run): Promise<ScanFiles['unlisted']> {
  const all = source.filePartitions
    ? (await source.filePartitions(run.signal)).map(partitionKey)
    : (await source.list(undefined, run.signal)).files.map(partitionOfFile);
  const kept = new Set(listed.map(partitionOfFile));
  const others = all.filter((key) => !kept.has(key));
  return { partitions: new Set(others).size, files: others.length };
}

async function listScan(scan: Scan, predicate: Expr | undefined, isJoined: boolean, run: Run): Promise<void> {
  if (run.scans.has(scan)) return;
  const conjuncts = conjunctsOf(predicate).filter((filter) => dependsOnlyOn(filter, scan.output));
  const filters = await foldConstants(conjuncts, run);
  const partitionColumns = partitionColumnsOf(scan).flatMap((column) => column ?? []);
  const settled = conjuncts.filter(
    (_, i) => filters[i] && isDecidable(filters[i]) && dependsOnlyOn(filters[i], partitionColumns),
  );
  const selector = partitionSelector(scan, filters, run);
  const found = await scan.source.list(selector, run.signal, listingFilter(filters));
  const listing = { ...found, files: found.files.concat(found.missing ?? []) };
  run.notes.push(...listing.notes);
  // Only a join has choices that a better guess at a filter could change.
  const distinct = isJoined && filters.length > 0 ? await run.distinctValues(scan.source, listing.files) : undefined;
  const unlisted =
    (selector || found.isFiltered) && run.profiled
      ? await unlessItFails(countUnlisted(scan.source, listing.files, run), run)
      : undefined;
  run.scans.set(scan, { ...pruneFiles(scan.source, listing, filters, run.settings), settled, distinct, unlisted });
}

/** Finds the files that each scan of a plan must read. */
export async function listFiles(plan: LogicalPlan, run: Run, isJoined = false): Promise<void> {
  if (plan.kind === 'filter' && plan.input.kind === 'scan') await listScan(plan.input, plan.predicate, isJoined, run);
  if (plan.kind === 'scan') await listScan(plan, undefined, isJoined, run);
  for (const child of childrenOf(plan)) await listFiles(child, run, isJoined || plan.kind === 'join');
}
