import { anySignal } from '../../errors/abort.js';
import { UnshuffleError, unsupported } from '../../errors/error.js';
import type { ActionOptions, WriteResult } from '../../plan/action.js';
import type { Explanation } from '../../plan/explanation.js';
import { formatExplanation } from '../../plan/explanation-text.js';
import type { Query, SqlQuery } from '../../plan/syntax/query.js';
import type { Command, CreateView, Insert, Save, Statement } from '../../plan/syntax/statement.js';
import { isQueryText } from '../../sql/script.js';
import { type Schema, STRING } from '../../values/types.js';
import type { Rows } from '../../values/values.js';
import { DroppedStreams } from '../dropped-streams.js';
import type { Engine } from '../engine.js';
import { type Action, Cluster, gather } from './cluster.js';
import { Connection } from './connect/connection.js';
import { type Endpoint, parseUrl } from './connect/url.js';
import { checkVersion } from './connect/version.js';
import { explainOnCluster } from './explain/explain.js';
import { qualifiedName } from './expressions.js';
import { checkClusterStatement } from './instructions.js';
import { ClusterSettings } from './settings.js';
import { changesSettings, explainedBy } from './statement-text.js';
import { insert, save } from './writes.js';

const NO_ROWS: Rows = { schema: [], rows: [] };
const PLAN_SCHEMA: Schema = [{ name: 'plan', type: STRING }];

export class SparkEngine implements Engine {
  readonly settings: ClusterSettings;
  readonly cluster: Cluster;
  readonly #connection: Connection;
  readonly #dropped = new DroppedStreams();
  readonly #closing = new AbortController();

  private constructor(endpoint: Endpoint, conf: Readonly<Record<string, string>>) {
    this.settings = new ClusterSettings(Object.entries(conf));
    this.#connection = new Connection(endpoint, () => this.settings.value('unshuffle.remote.reconnectTimeout'));
    this.cluster = new Cluster(this.#connection);
  }

  static async open(url: string, conf: Readonly<Record<string, string>>): Promise<SparkEngine> {
    const endpoint = parseUrl(url);
    const engine = new SparkEngine(endpoint, conf);
    try {
      await checkVersion(engine.#connection, endpoint);
      await engine.settings.load(engine.#connection);
      return engine;
    } catch (error) {
      await engine.close();
      throw error;
    }
  }

  get temporaryViews(): Engine['temporaryViews'] {
    return this.cluster.views.current;
  }

  async schema(query: Query, options: ActionOptions): Promise<Schema> {
    if (query.kind === 'sql' && explainedBy(query)) return PLAN_SCHEMA;
    const action = await this.#begin(options);
    return this.cluster.schema(await this.cluster.relation(query, action), action);
  }

  collect(statement: Statement, options: ActionOptions): Promise<Rows> {
    return gather(this.#stream(statement, options));
  }

  async write(command: Save | Insert, options: ActionOptions): Promise<WriteResult> {
    await this.collect(command, options);
    return { version: null, rows: null, files: null };
  }

  stream(statement: Statement, options: ActionOptions): AsyncGenerator<Rows> {
    return this.#dropped.watch(this.#stream(statement, options));
  }

  async *#stream(statement: Statement, options: ActionOptions): AsyncGenerator<Rows> {
    const action = await this.#begin(options);
    if (statement.kind === 'sql') yield* this.#sql(statement, action);
    else if (statement.kind !== 'query') yield await this.#command(statement, action).then(() => NO_ROWS);
    else yield* this.#query(statement.query, action);
  }

  async explain(query: Query, options: ActionOptions & { readonly analyze: boolean }): Promise<Explanation> {
    const action = await this.#begin(options);
    return explainOnCluster(this.cluster, query, { ...action, analyze: options.analyze, settings: this.settings });
  }

  async close(): Promise<void> {
    this.#closing.abort(new UnshuffleError('SESSION_CLOSED', 'The session is closed. Open a new one.'));
    await this.cluster.close();
  }

  async #begin({ signal: given, onProgress }: ActionOptions): Promise<Action> {
    const signal = anySignal(this.#closing.signal, given);
    signal.throwIfAborted();
    await this.settings.send(this.#connection, signal);
    return { signal, onProgress };
  }

  #query(query: Query, action: Action): AsyncGenerator<Rows> {
    if (query.kind === 'sql') return this.#sql(query, action);
    // `show()` and `first()` put a limit on the one row of an EXPLAIN.
    const limited = query.kind === 'limit' && !query.offset && query.input;
    if (limited && limited.kind === 'sql' && explainedBy(limited)) return this.#sql(limited, action);
    return this.#rows(query, action);
  }

  async *#rows(query: Query, action: Action): AsyncGenerator<Rows> {
    const onlyReads = query.kind !== 'sql' || isQueryText(query.text);
    yield* this.cluster.rows({ relation: await this.cluster.relation(query, action) }, { ...action, onlyReads });
  }

  async *#sql(statement: SqlQuery, action: Action): AsyncGenerator<Rows> {
    checkClusterStatement(statement);
    const explained = explainedBy(statement);
    if (explained) {
      const explanation = await this.explain(explained.query, { ...action, analyze: explained.analyze });
      yield { schema: PLAN_SCHEMA, rows: [[formatExplanation(explanation)]] };
    } else if (changesSettings(statement)) {
      yield await this.settings.follow(this.#connection, () => gather(this.#rows(statement, action)), action.signal);
    } else {
      this.cluster.views.follow(statement.text);
      yield* this.#rows(statement, action);
    }
  }

  async #createView({ view, query, ifExists }: CreateView, action: Action): Promise<void> {
    const input = await this.cluster.relation(query, action);
    await this.cluster.command(
      { createView: { input, name: qualifiedName(view), replace: ifExists === 'replace' } },
      action,
    );
    this.cluster.views.record(view.join('.'), query);
  }

  /** The commands that DataFrames make. All others come as SQL text. */
  async #command(command: Command, action: Action): Promise<void> {
    switch (command.kind) {
      case 'save':
        return save(this.cluster, command, this.settings, action);
      case 'insert':
        return insert(this.cluster, command, action);
      case 'changeRows': {
        const merge = await this.cluster.translate(
          (translator) => translator.merge(command, command.source as Query),
          action,
        );
        return void (await this.cluster.command({ merge }, action));
      }
      case 'createView':
        return this.#createView(command, action);
      case 'uncache':
        return this.cluster.uncache(command.query, action);
      default:
        throw unsupported(`On a cluster, \`${command.kind}\``, 'Run it without `remote`, on the folder of the table.');
    }
  }
}

export function openRemote({ url, conf }: { url: string; conf: Readonly<Record<string, string>> }): Promise<Engine> {
  return SparkEngine.open(url, conf);
}
