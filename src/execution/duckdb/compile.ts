import { duckType, scalarSql } from '../../duckdb/sql-text.js';
import {
  type CompileContext,
  compileAggregate,
  compileCondition,
  compileExpr,
  compileSortKey,
  compileWindow,
} from '../../functions/index.js';
import type { Aggregate, Join, Physical, Side } from '../../physical/plan.js';
import type { Leaf } from '../../physical/stages/graph.js';
import { type Attribute, type Expr, literal, type SortKey, type Subquery } from '../../plan/expression.js';
import { conjunctsOf, predicate, sameExpr } from '../../plan/expression-tree.js';
import type { Generate, JoinType, LogicalPlan, Named, Values } from '../../plan/logical.js';
import { isPassThrough } from '../../plan/plan-building.js';
import { BIGINT, INT, isFloating } from '../../values/types.js';
import { columnName, selectList } from './sql.js';

/** What differs from one task to the next. */
export interface TaskContext {
  readonly timeZone: string;
  /** Whether to keep to operators that can spill all that they hold. */
  readonly lowMemory: boolean;
  leafSql(leaf: Leaf): string;
  buildSide(join: Join): Side;
  planSubquery(plan: LogicalPlan): Physical;
}

type Context = TaskContext & CompileContext;

const JOINS: Readonly<Record<JoinType, string>> = {
  inner: 'INNER',
  left: 'LEFT',
  right: 'RIGHT',
  full: 'FULL',
  semi: 'SEMI',
  anti: 'ANTI',
};
const MIRRORED: Partial<Record<JoinType, JoinType>> = { inner: 'inner', left: 'right', right: 'left', full: 'full' };

const aliased = (sql: string, name: string): string => (sql === name ? name : `${sql} AS ${name}`);
const columns = (output: readonly Attribute[]): string => selectList(output.map(columnName));
const from = (input: Physical, context: Context): string => `FROM (${compile(input, context)})`;
const defining = <T>(items: readonly Named<T>[], sql: (value: T) => string): string[] =>
  items.map(({ attribute, value }) => aliased(sql(value), columnName(attribute)));
const orderBy = (keys: readonly SortKey[], context: Context): string =>
  keys.length === 0 ? '' : ` ORDER BY ${keys.map((key) => compileSortKey(key, context)).join(', ')}`;

function compileValues({ rows, output }: Values, context: Context): string {
  const nulls = selectList(output.map((column) => `NULL::${duckType(column.type)} AS ${columnName(column)}`));
  if (rows.length === 0) return `SELECT ${nulls} WHERE false`;
  if (output.length === 0) return `SELECT ${nulls}${rows.length > 1 ? ` FROM range(${rows.length})` : ''}`;
  const tuples = rows.map((row) => `(${row.map((value) => compileExpr(value, context)).join(', ')})`);
  return `FROM (VALUES ${tuples.join(', ')}) v(${columns(output)})`;
}

const isPlainJoin = ({ origin, keys, strategy }: Join): boolean =>
  strategy !== 'LateralJoin' && !(origin.nullAware && keys.length > 0);

/** The join that gives a plan's rows, if all that stands above it only picks columns. */
function joinBeneath(plan: Physical): Join | undefined {
  if (plan.kind === 'join') return isPlainJoin(plan) ? plan : undefined;
  const onlyPicks = plan.kind === 'project' && plan.items.every(isPassThrough);
  return onlyPicks || plan.kind === 'exchange' || plan.kind === 'broadcast' ? joinBeneath(plan.input) : undefined;
}

/** The columns of every table in a run of joins. */
function columnsJoined(plan: Physical): number[] {
  const join = joinBeneath(plan);
  return join ? [join.left, join.right].flatMap(columnsJoined) : plan.output.map(({ id }) => id);
}

/** A run of joins as one FROM clause, unless two columns would share a name. DuckDB moves no join across a SELECT list. */
function joinedTables(join: Join, context: Context): string {
  const { origin, keys, strategy } = join;
  const ids = columnsJoined(join);
  const table = (side: Physical): string => {
    const inner = new Set(ids).size === ids.length ? joinBeneath(side) : undefined;
    return `(${inner ? joinedTables(inner, context) : compile(side, context)})`;
  };
  const condition = origin.condition ? compileCondition(origin.condition, context) : 'true';
  // DuckDB would hash any equality that it can see, where the plan says to compare every pair.
  const on = strategy === 'CartesianProduct' && keys.length > 0 ? `coalesce(${condition}, false)` : condition;
  const mirrored = context.buildSide(join) === 'left' ? MIRRORED[origin.type] : undefined;
  const [probe, build] = mirrored ? [join.right, join.left] : [join.left, join.right];
  return `${table(probe)} ${JOINS[mirrored ?? origin.type]} JOIN ${table(build)} ON ${on}`;
}

function compileJoin(join: Join, context: Context): string {
  const { origin, keys } = join;
  const select = `SELECT ${columns(join.output)} FROM`;
  if (isPlainJoin(join)) return `${select} ${joinedTables(join, context)}`;
  const [left, right] = [compile(join.left, context), compile(join.right, context)];
  const [key] = keys;
  if (origin.nullAware && key) {
    return `${select} (${left}) WHERE ${compileExpr(key.left, context)} NOT IN (SELECT ${compileExpr(key.right, context)} FROM (${right}))`;
  }
  const condition = origin.condition ? compileCondition(origin.condition, context) : 'true';
  if (origin.type === 'semi' || origin.type === 'anti') {
    return `${select} (${left}) WHERE ${origin.type === 'anti' ? 'NOT ' : ''}EXISTS (FROM (${right}) WHERE ${condition})`;
  }
  return `${select} (${left}) ${JOINS[origin.type]} JOIN LATERAL (FROM (${right}) WHERE ${condition}) ON true`;
}

function compileAggregation({ input, groups, aggregates, groupingSets }: Aggregate, context: Context): string {
  // Keys get columns of their own first: a constant key would read as an ordinal, and a grouping set would blank a key inside an aggregate.
  const keys = groups.map((_, i) => `g${i}`);
  const keyed = groups.map(({ value }, i) => `${compileExpr(value, context)} AS g${i}`);
  const source =
    groups.length === 0
      ? from(input, context)
      : `FROM (SELECT ${selectList([...input.output.map(columnName), ...keyed])} ${from(input, context)})`;
  const items = [
    // 0.0 and -0.0 are one group, which shows as 0.0 whichever came first.
    ...groups.map(({ attribute }, i) => `g${i}${isFloating(attribute.type) ? ' + 0' : ''} AS ${columnName(attribute)}`),
    ...defining(aggregates, (call) => compileAggregate(call, context)),
  ];
  if (!groupingSets)
    return `SELECT ${items.join(', ') || 'count(*) AS present'} ${source}${keys.length > 0 ? ` GROUP BY ${keys.join(', ')}` : ''}`;
  const sets = groupingSets.sets.map((set) => `(${set.map((at) => keys[at]).join(', ')})`);
  const id = `${keys.length > 0 ? `grouping(${keys.join(', ')})` : '0'}::BIGINT AS ${columnName(groupingSets.id)}`;
  // Spark gives no grand total for no rows.
  return `SELECT ${[...items, id].join(', ')} ${source} GROUP BY GROUPING SETS (${sets.join(', ')}) HAVING count(*) > 0`;
}

function compileGenerate(
  { array, position, element, outer }: Omit<Generate, 'input'>,
  input: Physical,
  context: Context,
): string {
  const kept = input.output.map(columnName);
  const items = [
    ...kept,
    ...(position ? [`unnest(range(len(items)))::INTEGER AS ${columnName(position)}`] : []),
    `unnest(${outer ? 'CASE WHEN len(items) > 0 THEN items ELSE [NULL] END' : 'items'}) AS ${columnName(element)}`,
  ];
  return `SELECT ${selectList(items)} FROM (SELECT ${selectList([...kept, `${compileExpr(array, context)} AS items`])} ${from(input, context)})`;
}

/** A window whose filter keeps each partition's first row. DuckDB finds those without sorting, unless the row number is cast first. */
function compileFirstRows(plan: Physical, filter: Expr, context: Context): string | undefined {
  const [only, ...others] = plan.kind === 'window' ? plan.functions : [];
  if (plan.kind !== 'window' || only?.value.function.name !== 'row_number' || others.length > 0) return undefined;
  const { attribute, value } = only;
  const keepsFirst = (term: Expr): boolean =>
    ['=', '<='].some((name) => sameExpr(term, predicate(name, attribute, literal(1, INT))));
  if (context.lowMemory || !conjunctsOf(filter).some(keepsFirst)) return undefined;
  const number = compileWindow({ ...value, function: { ...value.function, type: BIGINT } }, plan.partitionBy, context);
  const items = [...plan.input.output.map(columnName), `1 AS ${columnName(attribute)}`];
  return `SELECT ${selectList(items)} ${from(plan.input, context)} QUALIFY ${number} = 1`;
}

function compileSubquery({ test, values, plan }: Subquery, context: Context): string {
  const physical = context.planSubquery(plan);
  const select = `SELECT ${columns(physical.output)} ${from(physical, context)}`;
  if (test !== 'in') return `(${test === 'exists' ? 'EXISTS ' : ''}(${select}))`;
  const wanted = values.map((value) => compileExpr(value, context));
  if (wanted.length === 1) return `(${wanted} IN (${select}))`;
  // Several columns match one by one, so a row is unknown only if none of its columns rules it out.
  const matches = physical.output.map((column, i) => `${wanted[i]} = ${columnName(column)}`).join(' AND ');
  const exists = (condition: string): string => `EXISTS (FROM (${select}) WHERE ${condition})`;
  return `(CASE WHEN ${exists(matches)} THEN true WHEN ${exists(`(${matches}) IS NULL`)} THEN NULL ELSE false END)`;
}

function compile(plan: Physical, context: Context): string {
  switch (plan.kind) {
    case 'scan':
    case 'materialized':
      return context.leafSql(plan);
    case 'range':
      return `FROM range(${[plan.start, plan.end, plan.step].map((bound) => scalarSql(bound, BIGINT))}) r(${columnName(plan.attribute)})`;
    case 'values':
      return compileValues(plan, context);
    case 'local':
    case 'stage':
      throw new Error('Local rows and earlier stages must be materialized before they are compiled');
    case 'filter':
      return `FROM (${compileFirstRows(plan.input, plan.predicate, context) ?? compile(plan.input, context)}) WHERE ${compileCondition(plan.predicate, context)}`;
    case 'project':
      return `SELECT ${selectList(defining(plan.items, (value) => compileExpr(value, context)))} ${from(plan.input, context)}`;
    case 'join':
      return compileJoin(plan, context);
    case 'aggregate':
      return compileAggregation(plan, context);
    case 'window': {
      const functions = defining(plan.functions, (call) => compileWindow(call, plan.partitionBy, context));
      return `SELECT ${selectList([...plan.input.output.map(columnName), ...functions])} ${from(plan.input, context)}`;
    }
    case 'generate':
      return compileGenerate(plan, plan.input, context);
    case 'sort':
      return from(plan.input, context) + orderBy(plan.keys, context);
    case 'limit':
      return `${from(plan.input, context)}${orderBy(plan.keys, context)} LIMIT ${plan.count ?? 'ALL'}${plan.offset > 0 ? ` OFFSET ${plan.offset}` : ''}`;
    case 'union': {
      const renamed = (input: Physical): string[] =>
        plan.output.map((column, i) => `${columnName(input.output[i] ?? column)} AS ${columnName(column)}`);
      return plan.inputs
        .map((input) => `SELECT ${selectList(renamed(input))} ${from(input, context)}`)
        .join(' UNION ALL ');
    }
    case 'exchange':
    case 'broadcast':
    case 'shared':
      return compile(plan.input, context);
  }
}

/** One task of a plan as a DuckDB query, whose columns are named after their attributes. */
export function compilePlan(plan: Physical, task: TaskContext): string {
  const context: Context = { ...task, subquery: (subquery) => compileSubquery(subquery, context) };
  return compile(plan, context);
}
