import type { Database } from '../duckdb/database.js';
import type { ScratchFolder } from '../duckdb/scratch.js';
import { anySignal } from '../errors/abort.js';
import type { FunctionContext } from '../functions/index.js';
import type { KernelPool } from '../kernel/pool.js';
import type { MaterializedRows, MaterializedStage, ScanFiles } from '../physical/plan.js';
import type { Facts } from '../physical/planner.js';
import type { ActionOptions } from '../plan/action.js';
import type { Operator } from '../plan/explanation.js';
import type { LogicalPlan, Scan } from '../plan/logical.js';
import type { Note } from '../plan/notes.js';
import type { DataFile, Source } from '../plan/source.js';
import type { Settings } from '../settings/settings.js';

/** A DataFrame's cached rows, good for as long as the files that they came from are the same. */
export interface CachedRows {
  readonly rows: MaterializedRows;
  readonly inputs: string;
  readonly folder: ScratchFolder;
}

/** What a statement is given by its session. */
export interface RunContext extends ActionOptions {
  readonly database: Database;
  readonly kernel: KernelPool;
  readonly settings: Settings;
  readonly functions: FunctionContext;
  readonly cache: Map<object, CachedRows>;
  /** Whether to find out which of DuckDB's operators run, for EXPLAIN ANALYZE. */
  readonly profiled?: boolean | undefined;
  /** By column, where ANALYZE has counted them in exactly these files. */
  distinctValues(source: Source, files: readonly DataFile[]): Promise<ReadonlyMap<string, number>>;
}

/** One execution of one plan: what has been learned so far, and the scratch files that it has made. */
export interface Run extends RunContext, Facts {
  readonly scans: Map<Scan, ScanFiles>;
  readonly materialized: Map<LogicalPlan, MaterializedStage>;
  readonly reused: Map<number, MaterializedRows>;
  readonly unbroadcastable: Set<LogicalPlan>;
  /** Each scan that a join's keys have narrowed, once for each time. */
  readonly pruned: Scan[];
  readonly notes: Note[];
  /** What ran first: repeats, and scalar subqueries, whose values can prune. */
  readonly subqueries: Operator[];
  /** Makes some rows the first time that this run asks for them. */
  once(key: object, make: () => Promise<MaterializedRows>): Promise<MaterializedRows>;
  /** An empty folder that lasts for the run. */
  folder(): string;
  close(): Promise<void>;
}

export function startRun(context: RunContext, lowMemory = false): Run {
  const scans = new Map<Scan, ScanFiles>();
  const made = new Map<object, Promise<MaterializedRows>>();
  const folders: ScratchFolder[] = [];
  return {
    ...context,
    memory: context.database.memory,
    threads: context.database.threads,
    concurrency: context.database.concurrency,
    lowMemory,
    scans,
    materialized: new Map(),
    reused: new Map(),
    unbroadcastable: new Set(),
    pruned: [],
    notes: [],
    subqueries: [],
    filesOf(scan) {
      const files = scans.get(scan);
      if (!files) throw new Error(`${scan.source.name} was planned before it was listed`);
      return files;
    },
    once(key, make) {
      const rows = made.get(key) ?? make();
      made.set(key, rows);
      return rows;
    },
    folder() {
      const folder = context.database.scratch.folder();
      folders.push(folder);
      return folder.path;
    },
    async close() {
      await Promise.all(folders.splice(0).map((folder) => folder.remove()));
    },
  };
}

/** The same run, for work that another signal may also stop. */
export function until(signal: AbortSignal, run: Run): Run {
  return { ...run, signal: anySignal(run.signal, signal) };
}

export function reportProgress(run: Run, fraction: number): void {
  run.onProgress?.({ activity: 'running the query', fraction });
}
