import { didYouMean } from '../errors/suggest.js';
import { resolveScalar } from '../functions/index.js';
import { conditionOf } from '../plan/expression-tree.js';
import type { Join } from '../plan/logical.js';
import type { JoinQuery } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { sameName } from '../values/types.js';
import { isRepeatable } from './determinism.js';
import { type Environment, located } from './environment.js';
import { contextIn } from './expr-context.js';
import { resolveCondition } from './expressions.js';
import { matchIn } from './names.js';
import { analyzeQuery } from './queries.js';
import { type Column, reshape, type Scope } from './scope.js';

export async function analyzeJoin(query: JoinQuery, environment: Environment): Promise<Scope> {
  const type = query.type === 'cross' ? 'inner' : query.type;
  if (query.lateral && type !== 'inner' && type !== 'left') {
    throw errorAt('INVALID_LATERAL_JOIN_TYPE', 'A LATERAL join must be an inner, cross or left join.', query.at);
  }
  const left = await analyzeQuery(query.left, environment);
  const outer = query.lateral ? contextIn(left, 'FROM', environment) : environment.outer;
  const right = await analyzeQuery(query.right, { ...environment, outer });
  const { joinSides } = environment.analysis;
  const number = joinSides.size;
  joinSides.set(left, number).set(right, number);

  const join: Join = { kind: 'join', type, left: left.plan, right: right.plan };
  if (query.using) return joinUsing(join, left, right, query, environment);
  const hidden = [...(left.hidden ?? []), ...(right.hidden ?? [])];
  const both: Scope = { plan: join, columns: [...left.columns, ...right.columns], hidden };
  const context = contextIn(both, 'a join', environment);
  const condition = query.on && (await resolveCondition(query.on, context, 'JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE'));
  if (condition && !isRepeatable(condition)) {
    const message = "A join's condition cannot be random. Select the random value as a column first.";
    throw errorAt('INVALID_NON_DETERMINISTIC_EXPRESSIONS', message, query.on?.at);
  }
  const { columns, hidden: kept } = type === 'semi' || type === 'anti' ? left : both;
  return { plan: { ...join, condition }, columns, hidden: kept };
}

function keyNames({ using }: JoinQuery, left: Scope, right: Scope): readonly string[] {
  if (using !== 'natural') return using ?? [];
  const shared = left.columns.filter(({ name }) => right.columns.some((other) => sameName(other.name, name)));
  return [...new Set(shared.map(({ name }) => name))];
}

function keyColumn(name: string, { columns }: Scope, side: string, { at }: JoinQuery): Column {
  const match = matchIn(columns, { parts: [name], at });
  if (match) return match.column;
  const nearest = didYouMean(
    name,
    columns.map((column) => column.name),
  );
  throw errorAt(
    'UNRESOLVED_USING_COLUMN_FOR_JOIN',
    `The ${side} side of the join has no column \`${name}\`.${nearest}`,
    at,
  );
}

/** Each key appears once, first. The copies that this hides stay within reach of a qualified name. */
function joinUsing(join: Join, left: Scope, right: Scope, query: JoinQuery, { functions }: Environment): Scope {
  const pairs = keyNames(query, left, right).map(
    (name) => [keyColumn(name, left, 'left', query), keyColumn(name, right, 'right', query)] as const,
  );
  const call = (name: string, [a, b]: readonly [Column, Column]) =>
    located(query, () => resolveScalar(name, [a.attribute, b.attribute], functions));
  const plan = { ...join, condition: conditionOf(pairs.map((pair) => call('=', pair))) };
  const sides = join.type === 'semi' || join.type === 'anti' ? [left] : [left, right];

  const keys = pairs.map((pair) =>
    join.type === 'full' ? { name: pair[0].name, value: call('coalesce', pair) } : pair[join.type === 'right' ? 1 : 0],
  );
  const all = sides.flatMap(({ columns }) => columns);
  const isKey = (column: Column) => pairs.some((pair) => pair.includes(column));
  const merged = all.filter((column) => isKey(column) && !keys.includes(column));
  const hidden = [
    ...merged.map((column): Column => ({ ...column, role: 'hidden' })),
    ...sides.flatMap((side) => side.hidden ?? []),
  ];
  const shown = reshape({ plan, columns: all }, [...keys, ...all.filter((column) => !isKey(column))]);
  return { plan: shown.plan, columns: shown.columns, hidden };
}
