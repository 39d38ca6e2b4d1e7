import { didYouMean } from '../errors/suggest.js';
import {
  cast,
  commonType,
  type FunctionContext,
  resolveRanking,
  resolveScalar,
  sameShape,
} from '../functions/index.js';
import { type Attribute, literal, newAttribute } from '../plan/expression.js';
import { allOf } from '../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../plan/logical.js';
import { passThrough, withoutRepeats } from '../plan/plan-building.js';
import type { Located } from '../plan/syntax/expression.js';
import type { Query, SetQuery } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { type DataType, isOrderable, sameType, typeName } from '../values/types.js';
import type { Environment } from './environment.js';
import { analyzeQuery } from './queries.js';
import { attributesIn, type Column, exactPlan, reshape, type Scope } from './scope.js';
import { alignFields } from './struct-alignment.js';

export function withTypes(scope: Scope, types: readonly DataType[], functions: FunctionContext): Scope {
  const converted = scope.columns.map((column, index) => {
    const { name, attribute } = column;
    const type = types[index] ?? attribute.type;
    return sameType(type, attribute.type) ? column : { name, value: cast(attribute, type, functions) };
  });
  return reshape(scope, converted);
}

export function refuseMaps(columns: readonly Column[], { at }: Located): void {
  const map = columns.find(({ attribute }) => !isOrderable(attribute.type));
  if (!map) return;
  const message = `Rows cannot be compared on \`${map.name}\`, which holds a map. Convert it with \`map_entries\` first.`;
  throw errorAt('UNSUPPORTED_FEATURE', message, at);
}

export function distinct({ plan, columns }: Scope, place: Located): Scope {
  refuseMaps(columns, place);
  if (columns.length === 0) return { plan: { kind: 'limit', input: plan, count: 1, offset: 0 }, columns };
  const groups = withoutRepeats(attributesIn(columns)).map(passThrough);
  return { plan: { kind: 'aggregate', input: plan, groups, aggregates: [] }, columns };
}

/** With `ignoresFieldNames`, structs that differ only in those take the left side's. */
function widen(
  left: Scope,
  right: Scope,
  { at }: Located,
  functions: FunctionContext,
  ignoresFieldNames = false,
): [Scope, Scope] {
  if (left.columns.length !== right.columns.length) {
    const message = `Both sides must have equally many columns, but they have ${left.columns.length} and ${right.columns.length}.`;
    throw errorAt('NUM_COLUMNS_MISMATCH', message, at);
  }
  const types = left.columns.map(({ name, attribute }, index) => {
    const pair = [attribute.type, right.columns[index]?.attribute.type ?? attribute.type] as const;
    const type = commonType(pair) ?? (ignoresFieldNames && sameShape(...pair) ? attribute.type : undefined);
    if (type) return type;
    const message = `Column ${index + 1}, \`${name}\`, is ${pair.map(typeName).join(' on one side and ')} on the other. Cast one of them.`;
    throw errorAt('INCOMPATIBLE_COLUMN_TYPE', message, at);
  });
  return [withTypes(left, types, functions), withTypes(right, types, functions)];
}

function givesExactly(plan: LogicalPlan, columns: readonly Column[]): boolean {
  const output = outputOf(plan);
  return (
    output.length === columns.length && output.every((attribute, index) => attribute === columns[index]?.attribute)
  );
}

/** A chain of unions becomes one node, however long it is. */
function branchesOf(scope: Scope): readonly LogicalPlan[] {
  const { plan, columns } = scope;
  return plan.kind === 'union' && givesExactly(plan, columns) ? plan.inputs : [exactPlan(scope)];
}

/** In `a UNION b UNION c`, only the last UNION need remove repeated rows. */
function withRepeats(side: Query, scope: Scope): Scope {
  const isUnion = side.kind === 'set' && side.operator === 'union' && !side.all;
  return isUnion && scope.plan.kind === 'aggregate' ? { ...scope, plan: scope.plan.input } : scope;
}

function union(left: Scope, right: Scope, place: Located, functions: FunctionContext): Scope {
  const sides = widen(left, right, place, functions, true);
  const seen = new Set<number>();
  const columns = sides[0].columns.map((column) => {
    const attribute = newAttribute(column.name, column.attribute.type);
    // A column selected twice on the left may meet two different ones on the right.
    const identity = seen.has(column.identity) ? attribute.id : column.identity;
    seen.add(identity);
    return { ...column, attribute, identity };
  });
  return { plan: { kind: 'union', inputs: sides.flatMap(branchesOf), output: attributesIn(columns) }, columns };
}

function byName({ columns }: Scope): Map<string, Column> {
  const found = new Map(columns.map((column) => [column.name.toLowerCase(), column]));
  const repeated = columns.find((column) => found.get(column.name.toLowerCase()) !== column);
  if (!repeated) return found;
  throw errorAt('COLUMN_ALREADY_EXISTS', `Columns cannot be matched by name, as \`${repeated.name}\` appears twice.`);
}

export function unionByName(
  left: Scope,
  right: Scope,
  allowMissing: boolean,
  place: Located,
  functions: FunctionContext,
): Scope {
  const sides = [byName(left), byName(right)] as const;
  const keys = [...new Set(sides.flatMap((side) => [...side.keys()]))];
  const arrange = (scope: Scope, own: Map<string, Column>, other: Map<string, Column>, isFirst: boolean) =>
    reshape(
      scope,
      keys.flatMap((key) => {
        const [column, partner] = [own.get(key), other.get(key)];
        if (column) {
          const value =
            partner && alignFields(column.attribute, partner.attribute.type, { isFirst, allowMissing, functions });
          return value && value !== column.attribute ? { name: column.name, value } : column;
        }
        if (!partner) return [];
        if (allowMissing) return { name: partner.name, value: literal(null, partner.attribute.type) };
        const nearest = didYouMean(key, own.keys());
        const message = `Only one side has a column \`${partner.name}\`.${nearest} To fill it with NULL, allow missing columns.`;
        throw errorAt(isFirst ? 'NUM_COLUMNS_MISMATCH' : 'UNRESOLVED_COLUMN_AMONG_FIELD_NAMES', message, place.at);
      }),
    );
  const second = arrange(right, sides[1], sides[0], false);
  return union(arrange(left, sides[0], sides[1], true), second, place, functions);
}

/** Numbers the copies of each row, so that the third copy on one side meets only the third on the other. */
function numberCopies({ plan, columns }: Scope, functions: FunctionContext): [LogicalPlan, Attribute[]] {
  const row = attributesIn(columns);
  const value = { function: resolveRanking('row_number', [], false, functions), orderBy: [] };
  const attribute = newAttribute('copy', value.function.type);
  return [
    { kind: 'window', input: plan, partitionBy: withoutRepeats(row), functions: [{ attribute, value }] },
    [...row, attribute],
  ];
}

function compareRows(query: SetQuery, sides: [Scope, Scope], functions: FunctionContext): Scope {
  const { columns } = sides[0];
  refuseMaps(columns, query);
  const prepare = (scope: Scope): [LogicalPlan, Attribute[]] =>
    query.all ? numberCopies(scope, functions) : [scope.plan, attributesIn(scope.columns)];
  const [[left, leftRow], [right, rightRow]] = [prepare(sides[0]), prepare(sides[1])];
  const condition = allOf(
    leftRow.map((value, index) => resolveScalar('<=>', [value, rightRow[index] ?? value], functions)),
  );
  const plan: LogicalPlan = {
    kind: 'join',
    type: query.operator === 'intersect' ? 'semi' : 'anti',
    left,
    right,
    condition,
  };
  return query.all ? { plan, columns } : distinct({ plan, columns }, query);
}

export async function analyzeSet(query: SetQuery, environment: Environment): Promise<Scope> {
  const { functions } = environment;
  const left = await analyzeQuery(query.left, environment);
  const right = await analyzeQuery(query.right, environment);
  if (query.operator !== 'union') return compareRows(query, widen(left, right, query, functions), functions);
  if (query.byName) return unionByName(left, right, query.byName.allowMissingColumns, query, functions);
  if (query.all) return union(left, right, query, functions);
  return distinct(union(withRepeats(query.left, left), withRepeats(query.right, right), query, functions), query);
}
