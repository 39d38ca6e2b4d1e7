import { sumOf } from '../../collections/lists.js';
import { hasCode } from '../../errors/error.js';
import type { ActionOptions } from '../../plan/action.js';
import type { RowStream } from '../../plan/row-stream.js';
import type { Query } from '../../plan/syntax/query.js';
import type { LocalData } from '../../values/local-data.js';
import { BINARY, type Schema } from '../../values/types.js';
import type { Rows, Value } from '../../values/values.js';
import { readRows } from './arrow/read.js';
import { schemaOf } from './arrow/types.js';
import type { Connection } from './connect/connection.js';
import type { ExecuteResponse, Message, Responses, WireType } from './connect/messages.js';
import { Operation } from './connect/operation.js';
import { type Preparations, Translator } from './relations.js';
import { StreamUploads, sendUpload, type Upload, uploadOf } from './uploads.js';
import { TemporaryViews } from './views.js';

/** An action's options, with a signal that also aborts when the session closes. */
export type Action = ActionOptions & { readonly signal: AbortSignal; readonly onlyReads?: boolean };

const ACTIVITY = 'running on the cluster';

/** Sends plans to a server and turns its answers into our types. */
export class Cluster {
  readonly views = new TemporaryViews();
  readonly #connection: Connection;
  readonly #uploads = new WeakMap<LocalData, Upload>();
  readonly #streams = new StreamUploads();
  readonly #cached = new WeakSet<Query>();
  readonly #operations = new Set<Operation>();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  relation(query: Query, action: Action): Promise<Message> {
    return this.translate((translator) => translator.relation(query), action);
  }

  /** Also uploads the local rows of the queries in the message, and has the server cache what they ask to cache. */
  async translate(build: (translator: Translator) => Message, action: Action): Promise<Message> {
    const uploads = new Set<Upload>();
    const streams = new Map<RowStream, Message>();
    const caches = new Map<Query, Message>();
    const hidden = new Map<string, Query | undefined>();
    const preparations: Preparations = {
      standIns: (step) => {
        const standIns = this.views.replacedSince(step);
        for (const name of this.views.madeSince(step)) {
          const table = hidden.get(name);
          hidden.set(name, table);
          if (table) standIns.set(name, table);
        }
        return standIns;
      },
      local: (data) => {
        const upload = this.#uploads.get(data) ?? uploadOf(data);
        this.#uploads.set(data, upload);
        uploads.add(upload);
        return upload.relation;
      },
      stream: (data) => {
        if (!streams.has(data)) streams.set(data, {});
        return streams.get(data) as Message;
      },
      cache: (node, input) => {
        if (!this.#cached.has(node)) caches.set(node, input);
      },
    };
    let relation = build(new Translator(preparations));
    for (const name of hidden.keys()) hidden.set(name, await this.#tableBehind(name, action));
    if ([...hidden.values()].some(Boolean)) relation = build(new Translator(preparations));
    for (const data of streams.keys())
      streams.set(data, await this.#streams.relation(data, this.#connection, action.signal));
    if (streams.size > 0) relation = build(new Translator(preparations));
    for (const upload of uploads) await sendUpload(upload, this.#connection, action.signal);
    for (const [node, input] of caches) {
      await this.analyze({ persist: { relation: input } }, action);
      this.#cached.add(node);
    }
    return relation;
  }

  /** The table that a temporary view of its name hides. */
  async #tableBehind(name: string, action: Action): Promise<Query | undefined> {
    const [namespace = []] = (await this.sql('SELECT current_catalog(), current_schema()', action)).rows;
    const table: Query = { kind: 'table', name: [...namespace.map(String), name] };
    return this.#type(await this.relation(table, action), action).then(
      () => table,
      (error) => (hasCode(error, 'TABLE_OR_VIEW_NOT_FOUND') ? undefined : Promise.reject(error)),
    );
  }

  async uncache(node: Query, action: Action): Promise<void> {
    if (node.kind !== 'cache') return;
    const wasCached = this.#cached.has(node);
    // Marked as done, so that later uses of the same DataFrame do not cache it again.
    this.#cached.add(node);
    if (wasCached) await this.analyze({ unpersist: { relation: await this.relation(node.input, action) } }, action);
  }

  analyze(request: Message, { signal }: Action): Promise<Responses['AnalyzePlan']> {
    return this.#connection.call('AnalyzePlan', request, signal);
  }

  async schema(relation: Message, action: Action): Promise<Schema> {
    return schemaOf(await this.#type(relation, action));
  }

  /** For rows that stay on the cluster, which may have types that we cannot fetch. Those count as BINARY. */
  async storedSchema(relation: Message, action: Action): Promise<Schema> {
    return schemaOf(await this.#type(relation, action), () => BINARY);
  }

  async #type(relation: Message, action: Action): Promise<WireType | undefined> {
    return (await this.analyze({ schema: { plan: { relation } } }, action)).schema?.type;
  }

  async *execute(plan: Message, { signal, onProgress, onlyReads = false }: Action): AsyncGenerator<ExecuteResponse> {
    const operation = new Operation(this.#connection, onlyReads);
    this.#operations.add(operation);
    let fraction = 0;
    try {
      for await (const response of operation.run(plan, signal)) {
        const stages = response.progress?.stages ?? [];
        const tasks = sumOf(stages, (stage) => stage.tasks ?? 0);
        if (tasks > 0) {
          // Stages come to light as the query runs, which must not move the bar back.
          fraction = Math.max(fraction, sumOf(stages, (stage) => stage.completed ?? 0) / (tasks + 1));
          onProgress?.({ activity: ACTIVITY, fraction });
        }
        yield response;
      }
      onProgress?.({ activity: ACTIVITY, fraction: 1 });
    } finally {
      this.#operations.delete(operation);
    }
  }

  /** Gives at least one batch. */
  async *rows(plan: Message, action: Action): AsyncGenerator<Rows> {
    let schema: Schema = [];
    let given = false;
    for await (const response of this.execute(plan, action)) {
      if (response.schema) schema = schemaOf(response.schema);
      if (!response.batch?.rows) continue;
      given = true;
      yield { schema, rows: readRows(response.batch.arrow, response.batch.rows, schema) };
    }
    if (!given) yield { schema, rows: [] };
  }

  command(command: Message, action: Action): Promise<Rows> {
    return gather(this.rows({ command }, action));
  }

  sql(text: string, action: Action): Promise<Rows> {
    return gather(this.rows({ relation: { sql: { text } } }, { signal: action.signal }));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#operations].map((operation) => operation.stop()));
    await this.#connection.close();
  }
}

export async function gather(batches: AsyncIterable<Rows>): Promise<Rows> {
  let schema: Schema = [];
  const rows: (readonly Value[])[] = [];
  for await (const batch of batches) {
    schema = batch.schema;
    for (const row of batch.rows) rows.push(row);
  }
  return { schema, rows };
}
