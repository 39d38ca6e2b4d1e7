import type { Attribute, Expr, SortKey } from '../plan/expression.js';
import type { LogicalPlan } from '../plan/logical.js';
import { filterBy, ONE_ROW } from '../plan/plan-building.js';
import type { Located } from '../plan/syntax/expression.js';
import type { SelectQuery } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { Aggregation } from './aggregation.js';
import type { Environment } from './environment.js';
import { contextIn } from './expr-context.js';
import { resolveGrouping, type SelectContext } from './grouping.js';
import { resolveHaving } from './having.js';
import { withHints } from './hints.js';
import { unresolvedColumn } from './names.js';
import { resolveOrder, type SortQuery, sortScope } from './ordering.js';
import { analyzeQuery } from './queries.js';
import type { Scope } from './scope.js';
import { layerOf } from './scope.js';
import { columnsOf, type Item, resolveItems } from './select-items.js';
import { distinct } from './set-operations.js';
import { Steps } from './steps.js';
import { type Windowed, withTimeWindow } from './time-windows.js';

/** Takes the sort directly above the SELECT too, whose keys may be aggregates that no item computes. */
export function analyzeSelect(query: SelectQuery, environment: Environment, sort?: SortQuery): Promise<Scope> {
  return withHints(query.hints ?? [], environment, async (hinted) => {
    const from: Scope = query.from ? await analyzeQuery(query.from, hinted) : { plan: ONE_ROW, columns: [] };
    const windowed = await withTimeWindow([query.items, query.groupBy, query.having], from, environment);
    const input = windowed.scope;
    const steps = new Steps();
    const aggregation = new Aggregation(input);
    const hasGroupingSets = query.groupBy?.kind === 'sets';
    const context = {
      ...contextIn(input, 'SELECT', environment),
      aggregation,
      steps,
      windows: query.windows,
      hasGroupingSets,
    };
    const items = await resolveItems(query.items, context);

    const isGrouped = query.groupBy || query.having || aggregation.isUsed;
    if (isGrouped && !query.distinct) return aggregate(query, items, context, windowed, sort);
    const selected = isGrouped
      ? await aggregate(query, items, context, windowed, undefined)
      : { plan: steps.applyTo(input.plan), columns: columnsOf(items), hidden: from.hidden, beneath: from };
    const scope = query.distinct ? distinct(selected, query) : selected;
    return sort ? sortScope(sort, scope, environment, query.windows) : scope;
  });
}

function notGrouped({ name }: Attribute, { groupBy }: SelectQuery, { groups }: Aggregation, { at }: Located) {
  const advice = `Add it to GROUP BY, or wrap it in an aggregate such as \`any_value(${name})\`.`;
  const global = groupBy?.kind === 'all' ? 'UNRESOLVED_ALL_IN_GROUP_BY' : 'MISSING_GROUP_BY';
  const code = groups.length > 0 ? 'MISSING_AGGREGATION' : global;
  return errorAt(code, `\`${name}\` is neither grouped nor aggregated. ${advice}`, at);
}

async function aggregate(
  query: SelectQuery,
  items: readonly Item[],
  context: SelectContext,
  windowed: Windowed,
  sort: SortQuery | undefined,
): Promise<Scope> {
  const { aggregation, steps } = context;
  await resolveGrouping(query, items, context);
  const having = query.having && (await resolveHaving(query.having, items, context));
  const layers = [columnsOf(items), layerOf(context.scope)];
  const order = sort && (await resolveOrder(sort, columnsOf(items), { ...context, clause: 'ORDER BY', layers }));

  const liftItem = (expr: Expr, owner: Attribute | undefined, isWhole: boolean) => {
    const lifted = aggregation.lift(expr, isWhole);
    const ungrouped = aggregation.ungroupedIn(lifted);
    if (!ungrouped) return lifted;
    const item = items.find(({ column }) => column.attribute === owner);
    throw notGrouped(ungrouped, query, aggregation, item?.syntax ?? query);
  };
  const liftClause = (expr: Expr, { at }: Located) => {
    const lifted = aggregation.lift(expr, false);
    const ungrouped = aggregation.ungroupedIn(lifted);
    if (ungrouped) throw unresolvedColumn({ parts: [ungrouped.name], at }, columnsOf(items));
    return lifted;
  };
  const columns = columnsOf(items).map((column) => {
    const attribute = liftItem(column.attribute, column.attribute, true);
    return attribute.kind === 'attribute' ? { ...column, attribute } : column;
  });
  steps.rewrite(liftItem);

  let plan: LogicalPlan = aggregation.build(context.environment.functions, windowed.groupedBy(aggregation));
  if (having) {
    const condition = liftClause(having.condition, query.having ?? query);
    plan = filterBy(steps.applyTo(plan, having.followsWindows ? undefined : condition), [condition]);
  }
  plan = steps.applyTo(plan);
  if (order) {
    const keys = order.map((key): SortKey => ({ ...key, expr: liftClause(key.expr, sort) }));
    plan = { kind: 'sort', input: plan, keys };
  }
  return { plan, columns, beneath: { plan, columns: aggregation.keyColumns() } };
}
