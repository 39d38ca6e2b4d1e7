import type { AnalysisContext } from '../../analysis/index.js';
import {
  analyze,
  analyzeChange,
  analyzeCondition,
  analyzeFunction,
  parseWithIdentifiers,
} from '../../analysis/index.js';
import type { StatementContext } from '../../commands/context.js';
import { filterPartitions } from '../../commands/partition-filter.js';
import { runSet } from '../../commands/settings.js';
import type { Database } from '../../duckdb/database.js';
import { anySignal } from '../../errors/abort.js';
import { retryingOn } from '../../errors/retry.js';
import {
  collectRows,
  evaluate,
  explainPlan,
  explainRun,
  filesRead,
  storeRows,
  streamRows,
  withRows,
} from '../../execution/queries.js';
import { localRows } from '../../execution/results.js';
import type { CachedRows, RunContext } from '../../execution/run.js';
import { Spools } from '../../execution/spools.js';
import { checkReplaceable, type UserFunctions } from '../../functions/index.js';
import { KernelPool } from '../../kernel/pool.js';
import type { ActionOptions, WriteResult } from '../../plan/action.js';
import type { Explanation } from '../../plan/explanation.js';
import { formatExplanation } from '../../plan/explanation-text.js';
import type { NotedPlan } from '../../plan/logical.js';
import { schemaOf } from '../../plan/logical.js';
import type { UserFunction } from '../../plan/routine.js';
import type { Parameters } from '../../plan/syntax/expression.js';
import type { Query } from '../../plan/syntax/query.js';
import type { Command, Insert, Inspection, Save, Statement, TableName } from '../../plan/syntax/statement.js';
import type { Settings } from '../../settings/settings.js';
import { absolutePath, Storages } from '../../storage/index.js';
import { TableCaches } from '../../tables/caches.js';
import { Catalog } from '../../tables/catalog/catalog.js';
import type { Table, TableEnvironment } from '../../tables/table.js';
import type { LocalData } from '../../values/local-data.js';
import { type Schema, STRING } from '../../values/types.js';
import type { Rows } from '../../values/values.js';
import { DroppedStreams } from '../dropped-streams.js';
import type { Engine } from '../engine.js';
import type { Sandbox } from '../sandbox.js';
import { InFlight } from './in-flight.js';
import { preparedQuery } from './prepared.js';

const NOTHING: LocalData = { schema: [], rows: [] };

const MAX_ATTEMPTS = 8;

/** Runs a statement again from its start when a rival made its table, or its layout or schema changed, meanwhile. */
const redoing = <T>(statement: () => Promise<T>): Promise<T> => retryingOn('METADATA_CHANGED', MAX_ATTEMPTS, statement);

/** Runs plans on this machine. */
export class EmbeddedEngine implements Engine {
  readonly settings: Settings;
  readonly #environment: TableEnvironment;
  readonly #storages: Storages;
  readonly #kernel: KernelPool;
  readonly #catalog: Catalog;
  readonly #cache = new Map<object, CachedRows>();
  readonly #spools: Spools;
  readonly #inFlight: InFlight;
  readonly #userFunctions: UserFunctions;
  readonly #dropped = new DroppedStreams();

  /** The engine of a sandbox has a `parent`, and closes with it. */
  constructor(
    warehouse: string,
    database: Database,
    settings: Settings,
    userFunctions: UserFunctions,
    parent?: EmbeddedEngine,
  ) {
    this.#userFunctions = userFunctions;
    this.settings = settings;
    this.#inFlight = parent ? parent.#inFlight : new InFlight();
    this.#kernel = parent ? parent.#kernel : new KernelPool(database);
    this.#spools = parent ? parent.#spools : new Spools(database);
    this.#storages = parent ? parent.#storages : new Storages(settings, database.scratch);
    this.#environment = {
      database,
      kernel: this.#kernel,
      settings,
      warehouse: absolutePath(warehouse),
      caches: new TableCaches(),
      storageFor: (path) => this.#storages.for(path),
    };
    this.#catalog = new Catalog(this.#environment);
  }

  get temporaryViews(): Engine['temporaryViews'] {
    return this.#catalog.temporaryViews;
  }

  schema(query: Query, options: ActionOptions): Promise<Schema> {
    return this.#act(options, async (context) => schemaOf((await this.#analyze(query, undefined, context)).plan));
  }

  collect(statement: Statement, options: ActionOptions): Promise<Rows> {
    return this.#act(options, async (context) => {
      const begun = await this.#begin(statement, context);
      return 'plan' in begun ? collectRows(begun.plan, context) : localRows(begun);
    });
  }

  write(command: Save | Insert, options: ActionOptions): Promise<WriteResult> {
    return this.#act(options, async (context) => {
      const { runWrite } = await import('../../commands/index.js');
      return runWrite(command, this.#statementContext(undefined, context));
    });
  }

  stream(statement: Statement, options: ActionOptions): AsyncGenerator<Rows> {
    return this.#dropped.watch(this.#stream(statement, options));
  }

  async *#stream(statement: Statement, options: ActionOptions): AsyncGenerator<Rows> {
    const { first, rest } = await this.#act(options, async (context) => {
      const begun = await this.#begin(statement, context);
      if (!('plan' in begun)) return { first: localRows(begun), rest: undefined };
      const batches = this.#inFlight.trackEach(streamRows(begun.plan, context));
      return { first: (await batches.next()).value as Rows, rest: batches };
    });
    try {
      yield first;
      if (rest) yield* rest;
    } catch (error) {
      throw this.#userFunctions.original(error);
    } finally {
      await rest?.return(undefined);
    }
    // A stream that closing has ended under its reader must not pass for complete.
    this.#inFlight.stopping.throwIfAborted();
  }

  explain(query: Query, options: ActionOptions & { readonly analyze: boolean }): Promise<Explanation> {
    return this.#act(options, (context) => this.#explain(query, undefined, options.analyze, context));
  }

  table(name: TableName): Promise<Table> {
    return this.#inFlight.track(() => this.#catalog.table(name));
  }

  registerFunction(udf: UserFunction): void {
    this.#inFlight.stopping.throwIfAborted();
    checkReplaceable(udf.name);
    this.#userFunctions.add(udf);
    this.#catalog.temporaryFunctions.set(udf.name, udf);
  }

  sandbox(options: ActionOptions): Sandbox {
    const { warehouse, database } = this.#environment;
    const twin = new EmbeddedEngine(warehouse, database, this.settings.snapshot(), this.#userFunctions, this);
    twin.#catalog.currentDatabase = this.#catalog.currentDatabase;
    for (const [name, view] of this.#catalog.temporaryViews) twin.#catalog.temporaryViews.set(name, view);
    for (const [name, routine] of this.#catalog.temporaryFunctions) twin.#catalog.temporaryFunctions.set(name, routine);
    return {
      environment: twin.#environment,
      catalog: twin.#catalog,
      signal: twin.#context(options).signal,
      collect: (statement) => twin.collect(statement, options),
      prepare: (query, parameters) =>
        twin.#act(options, async (context) => preparedQuery(await twin.#analyze(query, parameters, context), context)),
    };
  }

  async close(): Promise<void> {
    await this.#inFlight.stop();
    await this.#kernel.close();
    await this.#storages.close();
    await this.#environment.database.close();
  }

  #act<T>(options: ActionOptions, work: (context: RunContext) => Promise<T>): Promise<T> {
    const acting = this.#inFlight.track(() => redoing(() => work(this.#context(options))));
    return acting.catch((error) => Promise.reject(this.#userFunctions.original(error)));
  }

  #context({ signal, onProgress }: ActionOptions): RunContext {
    signal?.throwIfAborted();
    const settings = this.settings.snapshot();
    return {
      database: this.#environment.database,
      kernel: this.#kernel,
      settings,
      functions: {
        timeZone: settings.value('spark.sql.session.timeZone'),
        now: BigInt(Date.now()) * 1000n,
        currentDatabase: this.#catalog.currentDatabase,
      },
      cache: this.#cache,
      distinctValues: async (source, files) => {
        const { loadStatistics } = await import('../../commands/statistics.js');
        return new Map(
          (await loadStatistics(source, files, this.#environment)).map(({ name, distinct }) => [name, distinct]),
        );
      },
      signal: signal ? anySignal(signal, this.#inFlight.stopping) : this.#inFlight.stopping,
      onProgress,
    };
  }

  /** Resolves a query, or runs any other statement to its end. */
  async #begin(given: Statement, context: RunContext): Promise<NotedPlan | LocalData> {
    const statement = given.kind === 'sql' ? await parseWithIdentifiers(given, this.#analysisContext(context)) : given;
    const parameters = given.kind === 'sql' ? given.parameters : undefined;
    if (statement.kind !== 'query') return this.#command(statement, parameters, context);
    const { query } = statement;
    return query.kind === 'inspection'
      ? this.#inspect(query.inspection, parameters, context)
      : this.#analyze(query, parameters, context);
  }

  #analyze(query: Query, parameters: Parameters | undefined, context: RunContext): Promise<NotedPlan> {
    return analyze(query, this.#analysisContext(context), parameters);
  }

  #analysisContext(context: RunContext): AnalysisContext {
    const catalog = this.#catalog;
    return {
      functions: context.functions,
      relation: (name, asOf, database) => catalog.relation(name, asOf, database),
      relationNames: () => catalog.relationNames(),
      routine: (name, database) => catalog.routine(name, database),
      routineNames: async () => (await catalog.routines()).map(({ name }) => name),
      read: (read) => catalog.read(read),
      spool: (stream) => this.#spools.open(stream, context.signal),
      inspect: (inspection, given) => this.#inspect(inspection, given, context),
      evaluate: (plan) => evaluate(plan, context),
    };
  }

  async #explain(
    query: Query,
    parameters: Parameters | undefined,
    run: boolean,
    context: RunContext,
  ): Promise<Explanation> {
    return (run ? explainRun : explainPlan)(await this.#analyze(query, parameters, context), context);
  }

  async #inspect(inspection: Inspection, parameters: Parameters | undefined, context: RunContext): Promise<LocalData> {
    if (inspection.kind === 'explain') {
      const explanation = await this.#explain(inspection.query, parameters, inspection.analyze, context);
      return { schema: [{ name: 'plan', type: STRING }], rows: [[formatExplanation(explanation)]] };
    }
    if (inspection.kind === 'describeColumn') {
      const { describeColumn } = await import('../../commands/statistics.js');
      return describeColumn(inspection, this.#statementContext(parameters, context));
    }
    const { inspect } = await import('../../commands/index.js');
    return inspect(inspection, this.#statementContext(parameters, context));
  }

  async #command(command: Command, parameters: Parameters | undefined, context: RunContext): Promise<LocalData> {
    switch (command.kind) {
      case 'set':
        return runSet(command, this.settings);
      case 'reset':
        this.settings.reset(command.key);
        return NOTHING;
      case 'uncache':
        await this.#cache.get(command.query)?.folder.remove();
        this.#cache.delete(command.query);
        return NOTHING;
      case 'analyzeTable': {
        const { analyzeTable } = await import('../../commands/statistics.js');
        await analyzeTable(command, this.#statementContext(parameters, context));
        return NOTHING;
      }
      default: {
        const { runCommand } = await import('../../commands/index.js');
        return runCommand(command, this.#statementContext(parameters, context));
      }
    }
  }

  #statementContext(parameters: Parameters | undefined, context: RunContext): StatementContext {
    const { functions, signal, onProgress } = context;
    return {
      environment: this.#environment,
      catalog: this.#catalog,
      functions,
      parameters,
      signal,
      onProgress,
      analyze: async (query) => (await this.#analyze(query, parameters, context)).plan,
      analyzeFunction: (routine) => analyzeFunction(routine, this.#analysisContext(context)),
      analyzeChange: (command, table) => analyzeChange(command, table, this.#analysisContext(context), parameters),
      analyzeCondition: (condition, plan, table) =>
        analyzeCondition(condition, { plan, table }, this.#analysisContext(context), parameters),
      explain: (plan, run) => (run ? explainRun : explainPlan)({ plan, notes: [] }, context),
      filesRead: (plan, source) => filesRead(plan, source, context),
      store: (plan, folder) => storeRows(plan, folder, context),
      evaluate: (plan) => evaluate(plan, context),
      withRows: (plan, work, wanted) => withRows(plan, context, work, wanted),
      filterPartitions: (source, where, partitions) =>
        filterPartitions(source, where, partitions, async (query) =>
          evaluate((await this.#analyze(query, parameters, context)).plan, context),
        ),
    };
  }
}
