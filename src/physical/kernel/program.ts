// Translates a stage's operators into the kernel's.
import type { Computed, JoinSide, Operator, Program, Step } from '../../kernel/program.js';
import { type Attribute, type Expr, literal, newAttribute, type SortKey } from '../../plan/expression.js';
import { allOf, attributesOf, conjunctsOf, predicate } from '../../plan/expression-tree.js';
import type { Named } from '../../plan/logical.js';
import { passThrough } from '../../plan/plan-building.js';
import { BOOLEAN, isFloating } from '../../values/types.js';
import { expressionText } from '../expression-text.js';
import { keyValue } from '../partitioning.js';
import { type Aggregate, type Join, type Limit, otherSide, type Physical, type Side } from '../plan.js';
import { translateAggregates } from './aggregates.js';
import { checkFlat, NotForKernel, Translator } from './expressions.js';
import {
  groupOrder,
  joinMethod,
  matchedKeys,
  type Order,
  orderOf,
  partitionGroups,
  renamed,
  startsWith,
  streamedSide,
} from './order.js';
import { rangesOf } from './ranges.js';

export interface KernelPlan {
  readonly program: Program;
  /** What each of the program's inputs reads. */
  readonly leaves: readonly Physical[];
  /** What DuckDB computes for each of the program's lookups. */
  readonly lookups: readonly Expr[];
  /** The operators whose rows are sorted in memory, and by what. */
  readonly sorts: ReadonlyMap<Physical, readonly Expr[]>;
  /** Those whose rows are hashed, a bucket at a time. */
  readonly hashed: readonly Physical[];
  /** Spark's name for what the kernel does, where that is not the planned one. */
  readonly names: ReadonlyMap<Physical, string>;
}

type Window = Extract<Physical, { kind: 'window' }>;
type Columns = readonly Attribute[];

const has = (columns: Columns, { id }: Attribute): boolean => columns.some((column) => column.id === id);
const distinct = (columns: Columns): Attribute[] => [...new Map(columns.map((column) => [column.id, column])).values()];
const leading = (order: Order): Attribute[] => order.flatMap((columns) => columns.slice(0, 1));
const named = (value: Expr): Named =>
  value.kind === 'attribute'
    ? passThrough(value)
    : { attribute: newAttribute(expressionText(value), value.type), value };

/** Whether a filter keeps only the rows that a window numbers 1. */
function keepsFirstRows(filter: Expr, { functions }: Window): boolean {
  const [only] = functions;
  if (functions.length !== 1 || only?.value.function.name !== 'row_number') return false;
  return conjunctsOf(filter).some((term) => {
    if (term.kind !== 'call') return false;
    const at = term.args.findIndex((arg) => arg.kind === 'attribute' && arg.id === only.attribute.id);
    const other = term.args[1 - at];
    const tests = at === 0 ? ['= 1', '<= 1', '< 2'] : ['= 1', '>= 1', '> 2'];
    return at >= 0 && other?.kind === 'literal' && tests.includes(`${term.name} ${other.value}`);
  });
}

class Builder {
  readonly leaves: Physical[] = [];
  readonly sorts = new Map<Physical, readonly Expr[]>();
  readonly hashed: Physical[] = [];
  readonly names = new Map<Physical, string>();
  readonly translator = new Translator();

  /** The rows of a plan, of which only `needed` are read. They come in the order `wanted`, which the plan must offer. */
  build(plan: Physical, needed: Columns, wanted: Columns = []): Operator {
    checkFlat(needed);
    switch (plan.kind) {
      case 'scan':
      case 'materialized':
      case 'exchange':
      case 'broadcast': {
        const input = this.leaves.push(plan.kind === 'broadcast' ? plan.input : plan) - 1;
        const output = plan.output.filter((column) => has(needed, column) || has(wanted, column));
        const merge = wanted.length > 0 ? { keys: wanted, columns: needed } : undefined;
        return { kind: 'scan', input, output, steps: [], ranges: [], merge };
      }
      case 'filter': {
        const { input, predicate: filter } = plan;
        const read = [...needed, ...attributesOf(filter)];
        const step: Step = { kind: 'filter', predicate: this.translator.translate(filter) };
        const rows =
          input.kind === 'window' && keepsFirstRows(filter, input)
            ? this.#firstRows(input, read)
            : this.build(input, read, wanted);
        const pruned = rows.kind === 'scan' && input.kind === 'scan' ? { ...rows, ranges: rangesOf(filter) } : rows;
        return withStep(pruned, step, needed, wanted);
      }
      case 'project':
        return this.#project(plan.input, plan.items, needed, wanted);
      case 'join':
        return this.#join(plan, [...needed, ...wanted], wanted);
      case 'aggregate':
        return this.#aggregate(plan, needed, wanted);
      case 'limit':
        return this.#limit(plan, needed);
      case 'window':
        throw new NotForKernel('the only window that the kernel runs is row_number() = 1');
      default:
        throw new NotForKernel(`the kernel has no ${plan.kind}`);
    }
  }

  /** Adds those of some items that are needed to a plan's columns. */
  #project(input: Physical, items: readonly Named[], needed: Columns, wanted: Columns): Operator {
    const sourceOf = (column: Attribute): Expr =>
      items.find(({ attribute }) => attribute.id === column.id)?.value ?? column;
    const computed = distinct([...needed, ...wanted])
      .map((attribute) => ({ attribute, value: sourceOf(attribute) }))
      .filter(({ attribute, value }) => value.kind !== 'attribute' || value.id !== attribute.id);
    const step: Step = { kind: 'project', items: computed.map((item) => this.#computed(item)) };
    const read = [...needed, ...wanted].map(sourceOf).flatMap(attributesOf);
    const rows = this.build(input, distinct(read), wanted.map(sourceOf).flatMap(attributesOf));
    return computed.length === 0 ? rows : withStep(rows, step, needed, wanted);
  }

  #computed({ attribute, value }: Named): Computed {
    return { attribute, value: this.translator.translate(value) };
  }

  #sortKey({ expr, descending, nullsFirst }: SortKey) {
    return { value: this.translator.translate(expr), descending, nullsFirst };
  }

  /** A side that is not merged comes in the order `wanted`. */
  #side(plan: Physical, values: readonly Expr[], read: Columns, isMerged: boolean, wanted: Columns): JoinSide {
    const items = values.map(named);
    const keys = items.map((item) => item.attribute);
    const columns = plan.output.filter((column) => has(read, column));
    const isOrdered = startsWith(orderOf(plan), values);
    const input = this.#project(plan, items, [...columns, ...keys], isMerged ? (isOrdered ? keys : []) : wanted);
    if (!isMerged || isOrdered) return { input, keys, columns };
    this.sorts.set(plan, values);
    return { input: { kind: 'sort', input, keys, columns }, keys, columns };
  }

  #join(join: Join, needed: Columns, wanted: Columns): Operator {
    const { origin, strategy } = join;
    if (strategy !== 'SortMergeJoin' && strategy !== 'BroadcastHashJoin')
      throw new NotForKernel(`the kernel has no ${strategy}`);
    const method = joinMethod(join);
    const isMerged = method === 'merge';
    const keys = matchedKeys(join);
    if (origin.nullAware || keys.length === 0) throw new NotForKernel('the kernel does not match NULL keys');
    const otherKeys = join.keys.filter((key) => !keys.includes(key));
    const terms = [
      ...otherKeys.map(({ left, right, nullSafe }) => predicate(nullSafe ? '<=>' : '=', left, right)),
      ...join.residual,
    ];
    const read = [...needed, ...terms.flatMap(attributesOf)];
    const streamed = streamedSide(join);
    if (method === 'hash') {
      this.names.set(join, 'ShuffledHashJoin');
      this.hashed.push(join[otherSide(streamed)]);
    }
    const side = (name: Side): JoinSide =>
      this.#side(
        join[name],
        keys.map((key) => key[name]),
        read,
        isMerged,
        name === streamed ? wanted : [],
      );
    return {
      kind: 'join',
      method,
      type:
        origin.type === 'left' || origin.type === 'right' ? (origin.type === streamed ? 'left' : 'right') : origin.type,
      streamed: side(streamed),
      buffered: side(otherSide(streamed)),
      condition: terms.length > 0 ? this.translator.translate(allOf(terms)) : undefined,
      hasMoreKeys: otherKeys.length > 0,
    };
  }

  /** Computes the groups' keys, as Spark gives them: with no -0.0. */
  #grouped(input: Physical, groups: readonly Named[], order: Order, read: Columns) {
    const items = groups.map(({ attribute, value }): Named => {
      const args = [value, literal(0, value.type)];
      const isOrdered = has(leading(order), attribute);
      return {
        attribute,
        value: isFloating(value.type) && !isOrdered ? { kind: 'call', name: '+', args, type: value.type } : value,
      };
    });
    const [keys, ordered] = [groups.map((group) => group.attribute), leading(order)];
    return { input: this.#project(input, items, [...keys, ...read], ordered), groups: keys, ordered };
  }

  #aggregate(plan: Aggregate, needed: Columns, wanted: Columns): Operator {
    if (plan.groupingSets) throw new NotForKernel('the kernel has no grouping sets');
    const { aggregations, finishing } = translateAggregates(plan.aggregates, this.translator);
    const read = plan.aggregates
      .flatMap(({ value }) => [...value.args, ...(value.filter ? [value.filter] : [])])
      .flatMap(attributesOf);
    const grouped = this.#grouped(plan.input, plan.groups, groupOrder(plan), read);
    if (grouped.ordered.length > 0 && grouped.ordered.length === grouped.groups.length)
      this.names.set(plan, 'SortAggregate');
    const kept = grouped.groups.filter((group) => has(needed, group) || has(wanted, group));
    const rows: Operator = { kind: 'aggregate', ...grouped, kept, aggregations, partial: plan.partial === true };
    return finishing.length === 0 ? rows : withStep(rows, { kind: 'project', items: finishing }, needed, wanted);
  }

  /** The first row of each partition is a grouping, which needs no sort. */
  #firstRows(window: Window, needed: Columns): Operator {
    const { attribute: place, value: call } = window.functions[0] as Window['functions'][number];
    const groups = window.partitionBy
      .map(keyValue)
      .map((value) =>
        isFloating(value.type) ? { ...named(value), attribute: newAttribute('key', value.type) } : named(value),
      );
    const order = renamed(orderOf(window.input), partitionGroups(window.partitionBy));
    const keys = groups.map((group) => group.attribute);
    const picked = distinct(needed).filter((column) => column.id !== place.id && !has(keys, column));
    const grouped = this.#grouped(window.input, groups, order, [
      ...picked,
      ...call.orderBy.flatMap(({ expr }) => attributesOf(expr)),
    ]);
    const pick = {
      kind: 'pick',
      order: call.orderBy.map((key) => this.#sortKey(key)),
      skipsNulls: false,
      values: picked.map(passThrough).map((item) => this.#computed(item)),
    } as const;
    this.names.set(window, 'WindowGroupLimit');
    const rows: Operator = { kind: 'aggregate', ...grouped, kept: keys, aggregations: [pick], partial: false };
    return withStep(
      rows,
      { kind: 'project', items: [{ attribute: place, value: literal(1, place.type) }] },
      needed,
      [],
    );
  }

  #limit({ input, keys, count, offset, partial }: Limit, needed: Columns): Operator {
    if (count === undefined || offset > 0 || !partial)
      throw new NotForKernel('its limit needs all the rows in one task');
    const rows = this.build(input, [...needed, ...keys.flatMap(({ expr }) => attributesOf(expr))]);
    return { kind: 'limit', input: rows, keys: keys.map((key) => this.#sortKey(key)), count, columns: needed };
  }
}

/** A scan takes a step itself, so that it merges only the rows and columns that are left. */
function withStep(rows: Operator, step: Step, needed: Columns, wanted: Columns): Operator {
  if (rows.kind === 'scan')
    return { ...rows, steps: [...rows.steps, step], merge: rows.merge && { keys: wanted, columns: needed } };
  return rows.kind === 'steps'
    ? { ...rows, steps: [...rows.steps, step] }
    : { kind: 'steps', input: rows, steps: [step] };
}

/** The kernel's program for a stage's operators, or why it has none. Its rows come in the order `wanted`, which the plan must offer. */
export function planKernel(root: Physical, wanted: Columns = []): KernelPlan | { readonly reason: string } {
  const builder = new Builder();
  try {
    let operator = builder.build(root, root.output, wanted);
    let { output } = root;
    // Rows with no columns could not be stored.
    if (output.length === 0) {
      const attribute = newAttribute('present', BOOLEAN);
      operator = withStep(operator, { kind: 'project', items: [{ attribute, value: literal(true, BOOLEAN) }] }, [], []);
      output = [attribute];
    }
    const {
      leaves,
      sorts,
      hashed,
      names,
      translator: { lookups },
    } = builder;
    return {
      program: { root: operator, output, lookupColumns: lookups.flatMap(attributesOf) },
      leaves,
      lookups,
      sorts,
      hashed,
      names,
    };
  } catch (error) {
    if (error instanceof NotForKernel) return { reason: error.message };
    throw error;
  }
}
