import { balance } from '../../collections/lists.js';
import type { ExprSyntax, Position, SortKeySyntax } from '../../plan/syntax/expression.js';
import type { Query, SelectQuery, SetQuery, WithQuery } from '../../plan/syntax/query.js';
import { errorAt, refuse } from '../errors.js';
import { ascending, LONGEST_PLAIN_CHAIN } from './operators.js';

type SetOperator = Pick<SetQuery, 'operator' | 'all' | 'at'>;

/** The clauses that follow a whole query. The grammar gives null for one that is absent. */
interface Organization {
  readonly orderBy: readonly SortKeySyntax[] | null;
  readonly clusterBy: readonly ExprSyntax[] | null;
  readonly distributeBy: readonly ExprSyntax[] | null;
  readonly sortBy: readonly SortKeySyntax[] | null;
  readonly windows: SelectQuery['windows'] | null;
  readonly count: ExprSyntax | 'all' | null;
  readonly skip: ExprSyntax | null;
}

/** Set operators of one precedence, applied from the left. A long run of one kind of union becomes a balanced tree. */
export function setOperations(first: Query, rest: readonly (readonly [SetOperator, Query])[]): Query {
  let result = first;
  for (let start = 0, end = 0; start < rest.length; start = end) {
    const [operator] = rest[start] as (typeof rest)[number];
    while (rest[end]?.[0].operator === operator.operator && rest[end]?.[0].all === operator.all) end++;
    const operands = [result, ...rest.slice(start, end).map(([, operand]) => operand)];
    const combine = (left: Query, right: Query): Query => ({ kind: 'set', ...operator, left, right });
    const isLongUnion = operator.operator === 'union' && operands.length > LONGEST_PLAIN_CHAIN;
    result = isLongUnion ? balance(operands, combine) : operands.reduce(combine);
  }
  return result;
}

export function organize(query: Query, clauses: Organization, at: Position): Query {
  const { orderBy, clusterBy, distributeBy, sortBy, windows, skip } = clauses;
  if ([orderBy, clusterBy, distributeBy ?? sortBy].filter(Boolean).length > 1) {
    refuse('A combination of ORDER BY, SORT BY, DISTRIBUTE BY and CLUSTER BY', at, 'Keep one of them.');
  }
  let input = query;
  if (windows) {
    if (input.kind !== 'select') refuse('A WINDOW clause after a set operation', at, 'Put it in each SELECT.');
    input = { ...input, windows: [...(input.windows ?? []), ...windows] };
  }
  const spreadBy = clusterBy ?? distributeBy;
  if (spreadBy) input = { kind: 'repartition', input, keys: spreadBy, shuffle: true, at };
  const keys = orderBy ?? sortBy ?? clusterBy?.map(ascending);
  if (keys) input = { kind: 'sort', input, keys, global: orderBy !== null, ordinals: true, at };
  const count = clauses.count === 'all' ? null : clauses.count;
  return count || skip ? { kind: 'limit', input, count: count ?? undefined, offset: skip ?? undefined, at } : input;
}

export function withTables(tables: WithQuery['tables'] | null, input: Query, at: Position): Query {
  if (!tables) return input;
  const names = new Set<string>();
  for (const { name } of tables) {
    if (names.has(name.toLowerCase())) {
      throw errorAt('DUPLICATED_CTE_NAMES', `WITH defines \`${name}\` twice. Rename one.`, at);
    }
    names.add(name.toLowerCase());
  }
  return { kind: 'with', tables, input, at };
}

export function sample(input: Query, fraction: number, seed: number | null, at: Position): Query {
  if (!(fraction >= 0 && fraction <= 1)) {
    throw errorAt('INVALID_FRACTION_VALUE', 'A sample must be between 0 and 100 percent.', at);
  }
  return { kind: 'sample', input, fraction, seed: seed ?? undefined, at };
}
