import type { Engine } from '../engines/engine.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { ChangeRows, ClauseSyntax } from '../plan/syntax/statement.js';
import { parseTableName } from '../sql/index.js';
import { describeValue, invalidArgument, type OrSignal, optionsOf } from './arguments.js';
import { type Column, type ColumnOrValue, columnExpr, valueExpr } from './column.js';
import { isRecord } from './values/input.js';
import { toObjects } from './values/objects.js';

/** New values by column, or by a struct's field as in `'address.city'`. A string is a value, not SQL. */
export type Assignments = Readonly<Record<string, ColumnOrValue>>;

export interface MergeCounts {
  readonly num_affected_rows: bigint;
  readonly num_updated_rows: bigint;
  readonly num_deleted_rows: bigint;
  readonly num_inserted_rows: bigint;
}

export interface WhenNotMatchedBySource {
  update(assignments: Assignments): MergeIntoWriter;
  delete(): MergeIntoWriter;
}

export interface WhenMatched extends WhenNotMatchedBySource {
  updateAll(): MergeIntoWriter;
}

export interface WhenNotMatched {
  insert(assignments: Assignments): MergeIntoWriter;
  insertAll(): MergeIntoWriter;
}

type ClauseKind = 'matched' | 'notMatched' | 'notMatchedBySource';

export function conditionExpr(condition: Column | string): ExprSyntax {
  return typeof condition === 'string' ? { kind: 'sql', text: condition } : columnExpr(condition);
}

function assignmentsOf(given: Assignments): ClauseSyntax['assignments'] {
  if (!isRecord(given) || Object.keys(given).length === 0)
    throw invalidArgument(`Give new values by column, as in { fare: col('s.fare') }, not ${describeValue(given)}.`);
  return Object.entries(given).map(([name, value]) => ({
    column: { kind: 'name', parts: parseTableName(name) },
    value: valueExpr(value),
  }));
}

/** `df.mergeInto`. Each step returns a new writer, and nothing changes until `merge`. */
export class MergeIntoWriter {
  readonly #engine: Engine;
  readonly #command: ChangeRows;

  constructor(engine: Engine, command: ChangeRows) {
    this.#engine = engine;
    this.#command = command;
  }

  #adder(when: ClauseKind, given: Column | string | undefined) {
    const condition = given === undefined ? undefined : conditionExpr(given);
    return (kind: ClauseSyntax['kind'], assignments?: ClauseSyntax['assignments']): MergeIntoWriter => {
      const clauses = [...this.#command[when], { kind, condition, assignments }];
      return new MergeIntoWriter(this.#engine, { ...this.#command, [when]: clauses });
    };
  }

  /** For rows of the table that a source row matches. */
  whenMatched(condition?: Column | string): WhenMatched {
    const add = this.#adder('matched', condition);
    return {
      updateAll: () => add('update', 'all'),
      update: (assignments) => add('update', assignmentsOf(assignments)),
      delete: () => add('delete'),
    };
  }

  /** For source rows that match none of the table's. */
  whenNotMatched(condition?: Column | string): WhenNotMatched {
    const add = this.#adder('notMatched', condition);
    return {
      insertAll: () => add('insert', 'all'),
      insert: (assignments) => add('insert', assignmentsOf(assignments)),
    };
  }

  /** For rows of the table that no source row matches. */
  whenNotMatchedBySource(condition?: Column | string): WhenNotMatchedBySource {
    const add = this.#adder('notMatchedBySource', condition);
    return { update: (assignments) => add('update', assignmentsOf(assignments)), delete: () => add('delete') };
  }

  /** Adds to the table the source's columns that the clauses set and it lacks. */
  withSchemaEvolution(): MergeIntoWriter {
    return new MergeIntoWriter(this.#engine, { ...this.#command, evolvesSchema: true });
  }

  /** Runs the merge as one commit, and gives its counts. A cluster reports none. */
  async merge(options: OrSignal = {}): Promise<MergeCounts | undefined> {
    return toObjects<MergeCounts>(await this.#engine.collect(this.#command, optionsOf(options)))[0];
  }
}
