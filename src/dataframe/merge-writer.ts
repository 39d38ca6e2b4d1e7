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
  /**
   * Sets some columns of the table's row.
   * @example merge.whenMatched().update({ fare: col('s.fare') })
   */
  update(assignments: Assignments): MergeIntoWriter;
  /**
   * Deletes the table's row.
   * @example merge.whenMatched('s.cancelled').delete()
   */
  delete(): MergeIntoWriter;
}

export interface WhenMatched extends WhenNotMatchedBySource {
  /**
   * Sets every column to the source's of the same name.
   * @example merge.whenMatched().updateAll()
   */
  updateAll(): MergeIntoWriter;
}

export interface WhenNotMatched {
  /**
   * Adds a row with these values, and NULL in the other columns.
   * @example merge.whenNotMatched().insert({ id: col('s.id'), fare: 0 })
   */
  insert(assignments: Assignments): MergeIntoWriter;
  /**
   * Adds the source's row, matching columns by name.
   * @example merge.whenNotMatched().insertAll()
   */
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

  /**
   * For rows of the table that a source row matches.
   * @example merge.whenMatched('s.fare <> payouts.fare').updateAll()
   */
  whenMatched(condition?: Column | string): WhenMatched {
    const add = this.#adder('matched', condition);
    return {
      updateAll: () => add('update', 'all'),
      update: (assignments) => add('update', assignmentsOf(assignments)),
      delete: () => add('delete'),
    };
  }

  /**
   * For source rows that match none of the table's.
   * @example merge.whenNotMatched('s.fare > 0').insertAll()
   */
  whenNotMatched(condition?: Column | string): WhenNotMatched {
    const add = this.#adder('notMatched', condition);
    return {
      insertAll: () => add('insert', 'all'),
      insert: (assignments) => add('insert', assignmentsOf(assignments)),
    };
  }

  /**
   * For rows of the table that no source row matches.
   * @example merge.whenNotMatchedBySource("day = '2026-03-14'").delete()
   */
  whenNotMatchedBySource(condition?: Column | string): WhenNotMatchedBySource {
    const add = this.#adder('notMatchedBySource', condition);
    return { update: (assignments) => add('update', assignmentsOf(assignments)), delete: () => add('delete') };
  }

  /**
   * Adds to the table the source's columns that the clauses set and it lacks.
   * @example merge.withSchemaEvolution().whenMatched().updateAll()
   */
  withSchemaEvolution(): MergeIntoWriter {
    return new MergeIntoWriter(this.#engine, { ...this.#command, evolvesSchema: true });
  }

  /**
   * Runs the merge as one commit, and gives its counts. A cluster reports none.
   * @example const counts = await today.alias('s').mergeInto('payouts', 'payouts.id = s.id').whenMatched().updateAll().merge();
   */
  async merge(options: OrSignal = {}): Promise<MergeCounts | undefined> {
    return toObjects<MergeCounts>(await this.#engine.collect(this.#command, optionsOf(options)))[0];
  }
}
