import { cast, type FunctionContext, resolveScalar } from '../functions/index.js';
import { type AggregateCall, type Attribute, type Expr, literal, newAttribute } from '../plan/expression.js';
import { attributesOf, mapOperands, predicate, sameExpr } from '../plan/expression-tree.js';
import { type Aggregate, type LogicalPlan, type Named, outputOf } from '../plan/logical.js';
import { appendColumns, definitionsOf, filterBy, idsOf, substitute } from '../plan/plan-building.js';
import { referencesOf } from '../plan/plan-tree.js';
import type { CallSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { BIGINT, INT, isOrderable, TINYINT } from '../values/types.js';
import { identityOf } from './canonical.js';
import { type Column, layerOf, type Scope } from './scope.js';

/** A use of `grouping(key)` or `grouping_id(...)`, whose value is known only once the groups are. */
interface Indicator {
  readonly attribute: Attribute;
  readonly call: CallSyntax;
  readonly args: readonly Expr[];
}

export function operandsOfAggregate({ args, filter, orderBy }: AggregateCall): Expr[] {
  return [...args, ...(filter ? [filter] : []), ...orderBy.map(({ expr }) => expr)];
}

function sameExprs(a: readonly Expr[], b: readonly Expr[]): boolean {
  return a.length === b.length && a.every((expr, index) => sameExpr(expr, b[index] ?? expr));
}

/** One for each bit of `grouping_id()` but the sign. */
const MAX_SET_KEYS = 63;

function sameAggregate(a: AggregateCall, b: AggregateCall): boolean {
  const shape = ({ name, distinct, ignoreNulls, args, orderBy }: AggregateCall) =>
    [name, distinct, ignoreNulls, args.length, ...orderBy.flatMap((key) => [key.descending, key.nullsFirst])].join();
  return shape(a) === shape(b) && sameExprs(operandsOfAggregate(a), operandsOfAggregate(b));
}

/**
 * Gathers the aggregates of one SELECT. Each is replaced by an attribute as it is met, so expressions are first
 * written over the input's columns and those attributes, and then lifted over the groups.
 */
export class Aggregation {
  readonly input: Scope;
  readonly aggregates: Named<AggregateCall>[] = [];
  readonly groups: Named[] = [];
  /** By function and columns, so that finding a repeat among thousands is quick. */
  readonly #similarAggregates = new Map<string, Named<AggregateCall>[]>();
  readonly #positions = new Map<string | Expr, number>();
  readonly #indicators: Indicator[] = [];
  #sets: readonly (readonly number[])[] | undefined;
  #knownInputIds: Set<number> | undefined;

  constructor(input: Scope) {
    this.input = input;
  }

  get isUsed(): boolean {
    return this.aggregates.length + this.#indicators.length > 0;
  }

  get hasSets(): boolean {
    return this.#sets !== undefined;
  }

  isInput({ id }: Attribute): boolean {
    this.#knownInputIds ??= idsOf(outputOf(this.input.plan));
    return this.#knownInputIds.has(id);
  }

  add(call: AggregateCall): Attribute {
    const key = `${call.name} ${operandsOfAggregate(call)
      .flatMap(attributesOf)
      .map(({ id }) => id)}`;
    const similar = this.#similarAggregates.get(key) ?? [];
    const known = similar.find(({ value }) => sameAggregate(value, call));
    if (known) return known.attribute;
    const added = { attribute: newAttribute(call.name, call.type), value: call };
    this.aggregates.push(added);
    this.#similarAggregates.set(key, [...similar, added]);
    return added.attribute;
  }

  addIndicator(call: CallSyntax, args: readonly Expr[]): Attribute {
    const attribute = newAttribute(call.name, call.name === 'grouping' ? TINYINT : BIGINT);
    this.#indicators.push({ attribute, call, args });
    return attribute;
  }

  isAggregate({ id }: Attribute): boolean {
    return [...this.aggregates, ...this.#indicators].some(({ attribute }) => attribute.id === id);
  }

  /**
   * Repeated keys are merged. With grouping sets a key may turn NULL, so it becomes a new attribute.
   * A key that is one of `constantItems` stands for that item alone, and not for every equal constant.
   */
  groupBy(
    keys: readonly Expr[],
    sets: readonly (readonly number[])[] | undefined,
    constantItems: readonly Expr[],
  ): void {
    const positions = keys.map((value) => {
      const known = this.positionOf(value);
      if (known !== undefined) return known;
      const isColumn = value.kind === 'attribute';
      const kept = isColumn && !sets && this.isInput(value) && isOrderable(value.type);
      const attribute = kept ? value : newAttribute(isColumn ? value.name : 'group', value.type);
      this.#positions.set(constantItems.includes(value) ? value : identityOf(value), this.groups.length);
      return this.groups.push({ attribute, value }) - 1;
    });
    if (sets && this.groups.length > MAX_SET_KEYS) {
      throw errorAt('GROUPING_SIZE_LIMIT_EXCEEDED', `Grouping sets can have at most ${MAX_SET_KEYS} keys in all.`);
    }
    this.#sets = sets?.map((set) => [...new Set(set.flatMap((index) => positions[index] ?? []))]);
  }

  /** Which of the groups an expression is, if any. */
  positionOf(expr: Expr): number | undefined {
    const isPossible = expr.kind === 'attribute' || this.groups.some(({ value }) => value.kind === expr.kind);
    return isPossible ? (this.#positions.get(expr) ?? this.#positions.get(identityOf(expr))) : undefined;
  }

  /** Rewrites an expression to read the groups. A constant inside it stays, as some functions need one. */
  lift(expr: Expr, isWhole = true): Expr {
    if (expr.kind === 'literal' && !(isWhole && this.#sets)) return expr;
    const group = this.groups[this.positionOf(expr) ?? -1];
    if (group) return group.attribute;
    const lifted = mapOperands(expr, (operand) => this.lift(operand, false));
    if (lifted.kind !== 'subquery') return lifted;
    const renamed = this.groups.flatMap(({ attribute, value }) =>
      value.kind === 'attribute' ? [{ attribute: value, value: attribute }] : [],
    );
    return substitute(lifted, definitionsOf(renamed));
  }

  /** The first column of the input that a lifted expression still uses, though it is not a group. */
  ungroupedIn(lifted: Expr): Attribute | undefined {
    const isGroup = ({ id }: Attribute) => this.groups.some(({ attribute }) => attribute.id === id);
    return referencesOf(lifted).find((attribute) => this.isInput(attribute) && !isGroup(attribute));
  }

  /** The input's columns that are keys, as they are after grouping. */
  keyColumns(): Column[] {
    return layerOf(this.input).flatMap((column) => {
      const group = this.groups.find(({ value }) => value.kind === 'attribute' && value.id === column.attribute.id);
      return group ? [{ ...column, attribute: group.attribute }] : [];
    });
  }

  build(functions: FunctionContext, input = this.input.plan): LogicalPlan {
    // Two maps with the same entries are one key, in whatever order they have them.
    const groups = this.groups.map((group) => ({
      ...group,
      value: resolveScalar('sort_maps', [group.value], functions),
    }));
    const plan: Aggregate = { kind: 'aggregate', input, groups, aggregates: this.aggregates };
    const id = this.#sets && newAttribute('spark_grouping_id', BIGINT);
    const indicators = this.#indicators.map((indicator) => ({
      attribute: indicator.attribute,
      value: this.#indicatorValue(indicator, id, functions),
    }));
    return appendColumns(id && this.#sets ? bySets(plan, this.#sets, id) : plan, indicators);
  }

  #indicatorValue({ call, args }: Indicator, id: Attribute | undefined, functions: FunctionContext): Expr {
    if (!id) {
      const message = `\`${call.name}\` needs GROUPING SETS, ROLLUP or CUBE.`;
      throw errorAt('UNSUPPORTED_GROUPING_EXPRESSION', message, call.at);
    }
    const positions = args.map((arg) => this.positionOf(arg));
    if (call.name === 'grouping_id') {
      if (args.length === 0 || positions.join() === [...this.groups.keys()].join()) return id;
      const message = '`grouping_id` takes either no arguments or all the grouping columns, in their order.';
      throw errorAt('GROUPING_ID_COLUMN_MISMATCH', message, call.at);
    }
    const [position] = positions;
    if (position === undefined || args.length > 1)
      throw errorAt('GROUPING_COLUMN_MISMATCH', '`grouping` takes one grouping column.', call.at);
    const shifted = resolveScalar('shiftright', [id, literal(this.groups.length - 1 - position, INT)], functions);
    return cast(resolveScalar('&', [shifted, literal(1n, BIGINT)], functions), TINYINT, functions);
  }
}

/**
 * A key that is listed but is in no set is always NULL, yet has its bit in the id. DuckDB wants every key in some set,
 * so such keys get one of their own, whose single row is then dropped.
 */
function bySets(plan: Aggregate, sets: readonly (readonly number[])[], id: Attribute): LogicalPlan {
  const used = new Set(sets.flat());
  const unused = [...plan.groups.keys()].filter((position) => !used.has(position));
  if (unused.length === 0) return { ...plan, groupingSets: { sets, id } };
  const groups = plan.groups.map((group, position) =>
    used.has(position) ? group : { ...group, value: literal(null, group.value.type) },
  );
  const spareId = [...used].reduce((bits, position) => bits | (1n << BigInt(groups.length - 1 - position)), 0n);
  const isWanted = predicate('not', predicate('=', id, literal(spareId, BIGINT)));
  return filterBy({ ...plan, groups, groupingSets: { sets: [...sets, unused], id } }, [isWanted]);
}
