import { resolveScalar } from '../functions/index.js';
import { literal } from '../plan/expression.js';
import { filterBy } from '../plan/plan-building.js';
import type { Query, Transformation } from '../plan/syntax/query.js';
import { parseQuery } from '../sql/index.js';
import { BIGINT, DOUBLE } from '../values/types.js';
import { dropColumns, dropDuplicates, renameColumns, withColumns } from './column-edits.js';
import { analyzeWith } from './common-tables.js';
import type { Environment } from './environment.js';
import { deepContextIn } from './expr-context.js';
import { resolveAll, resolveCondition } from './expressions.js';
import { analyzeLateralView } from './generators.js';
import { hintRelation, withHints } from './hints.js';
import { resolveIdentifiers } from './identifiers.js';
import { analyzeJoin } from './joins.js';
import { analyzeTableFunction, analyzeValues } from './literal-tables.js';
import { dropNulls, fillNulls, replaceValues } from './missing-values.js';
import { openAhead } from './open-ahead.js';
import { limitScope, sortScope } from './ordering.js';
import { fromOrigin } from './origins.js';
import { analyzePivot } from './pivot.js';
import { analyzeQuery } from './queries.js';
import { analyzeRead, analyzeTable, localScope, streamScope } from './relations.js';
import { aliased, exactPlan, type Scope } from './scope.js';
import { analyzeSelect } from './select.js';
import { analyzeSet } from './set-operations.js';
import { summarize } from './summary.js';
import { withTimeWindow } from './time-windows.js';
import { analyzeUnpivot } from './unpivot.js';

export async function analyzeNode(query: Query, environment: Environment): Promise<Scope> {
  switch (query.kind) {
    case 'table':
      return analyzeTable(query, environment);
    case 'read':
      return analyzeRead(query, environment);
    case 'sql': {
      const view = environment.views.at(-1);
      // A view of format version 1 may hold what has been refused since.
      const ignoreNotNull = view?.kind === 'view' && !view.schema;
      const inside = { ...environment, parameters: query.parameters ?? environment.parameters };
      const identifiers = await resolveIdentifiers(query.text, inside);
      return analyzeQuery(parseQuery(query.text, { ignoreNotNull, identifiers }), inside);
    }
    case 'select':
      return analyzeSelect(query, environment);
    case 'join':
      await openAhead(query, environment);
      return analyzeJoin(query, environment);
    case 'set':
      await openAhead(query, environment);
      return analyzeSet(query, environment);
    case 'with':
      return analyzeWith(query, environment);
    case 'tableFunction':
      return analyzeTableFunction(query.call, environment);
    case 'values':
      return analyzeValues(query, environment);
    case 'local':
      return localScope(query.data);
    case 'stream':
      return streamScope(query.data, environment);
    case 'inspection': {
      const { inspection } = query;
      const { captured: views, analysis, parameters } = environment;
      const isOfFrame = views && inspection.kind === 'explain';
      const asked = isOfFrame
        ? { ...inspection, query: { ...inspection.query, origin: { views, seed: 0 } } }
        : inspection;
      return localScope(await analysis.context.inspect(asked, parameters));
    }
    case 'lateralView':
      return analyzeLateralView(query, await analyzeQuery(query.input, environment), environment);
    case 'pivot':
      return analyzePivot(query, await analyzeQuery(query.input, environment), environment);
    case 'unpivot':
      return analyzeUnpivot(query, await analyzeQuery(query.input, environment), environment);
    case 'hint':
      return withHints([query.hint], environment, (hinted) => analyzeQuery(query.input, hinted));
    case 'alias': {
      const input = await analyzeQuery(query.input, { ...environment, hints: [] });
      const qualifier = query.name === undefined ? [] : [query.name];
      return hintRelation(aliased(input, qualifier, query.columns, query), qualifier, environment);
    }
    case 'sort':
      if (query.input.kind === 'select') return analyzeSelect(query.input, fromOrigin(query.input, environment), query);
      return sortScope(query, await analyzeQuery(query.input, environment), environment);
    default:
      return transform(query, await analyzeQuery(query.input, environment), environment);
  }
}

async function transform(
  query: Exclude<Transformation, { kind: 'hint' | 'alias' | 'sort' }>,
  input: Scope,
  environment: Environment,
): Promise<Scope> {
  const { functions } = environment;
  switch (query.kind) {
    case 'filter': {
      const { scope } = await withTimeWindow(query.condition, input, environment);
      const condition = await resolveCondition(query.condition, deepContextIn(scope, 'WHERE', environment));
      return { ...input, plan: filterBy(scope.plan, [condition]) };
    }
    case 'limit':
      return limitScope(query, input, environment);
    case 'repartition': {
      const keys = await resolveAll(query.keys, deepContextIn(input, 'DISTRIBUTE BY', environment));
      return {
        ...input,
        plan: { kind: 'repartition', input: input.plan, keys, count: query.count, shuffle: query.shuffle },
      };
    }
    case 'sample': {
      const seed = query.seed === undefined ? environment.seeds.of(query) : BigInt(query.seed);
      const draw = resolveScalar('rand', [literal(seed, BIGINT)], functions);
      return {
        ...input,
        plan: filterBy(input.plan, [resolveScalar('<', [draw, literal(query.fraction, DOUBLE)], functions)]),
      };
    }
    case 'summary':
      return summarize(query.statistics, input, functions);
    case 'cache':
      return {
        plan: { kind: 'shared', input: exactPlan(input), key: query },
        columns: input.columns,
      };
    case 'withColumns': {
      const { scope } = await withTimeWindow(query.columns, input, environment);
      return withColumns(query.columns, { ...input, plan: scope.plan }, environment);
    }
    case 'rename':
      return renameColumns(query.names, input);
    case 'drop':
      return dropColumns(query.columns, input, environment);
    case 'dropDuplicates':
      return dropDuplicates(query.columns, input, functions);
    case 'fillNulls':
      return fillNulls(query, input, environment);
    case 'dropNulls':
      return dropNulls(query, input, functions);
    case 'replace':
      return replaceValues(query, input, environment);
  }
}
