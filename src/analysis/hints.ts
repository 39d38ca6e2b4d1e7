import type { JoinHint, LogicalPlan } from '../plan/logical.js';
import type { Note } from '../plan/notes.js';
import type { ExprSyntax } from '../plan/syntax/expression.js';
import type { HintSyntax } from '../plan/syntax/query.js';
import { errorAt } from '../sql/index.js';
import { isIntegral } from '../values/types.js';
import type { Environment, RelationHint } from './environment.js';
import { deepContextIn } from './expr-context.js';
import { resolveAll } from './expressions.js';
import { hasQualifier } from './names.js';
import type { Scope } from './scope.js';

const JOIN_HINTS = new Map<string, JoinHint>([
  ['broadcast', 'broadcast'],
  ['broadcastjoin', 'broadcast'],
  ['mapjoin', 'broadcast'],
  ['merge', 'merge'],
  ['shuffle_merge', 'merge'],
  ['mergejoin', 'merge'],
  ['shuffle_hash', 'shuffle_hash'],
  ['shuffle_replicate_nl', 'shuffle_replicate_nl'],
]);

const PARTITIONING_HINTS = ['coalesce', 'repartition', 'repartition_by_range', 'rebalance'];

const ignored = (cause: string, fix: string): Note => ({ code: 'HINT_IGNORED', cause, fix });

/** A DataFrame gives names as strings. */
function asName(arg: ExprSyntax): ExprSyntax {
  return arg.kind === 'literal' && typeof arg.value === 'string' ? { kind: 'name', parts: arg.value.split('.') } : arg;
}

function relationHints({ name, args, at }: HintSyntax): RelationHint[] {
  const hint = JOIN_HINTS.get(name);
  if (!hint) return [];
  return args.map(asName).map((arg) => {
    if (arg.kind === 'name') return { hint, relation: arg.parts, matched: false };
    throw errorAt('INVALID_HINT', `The ${name.toUpperCase()} hint takes the names of relations.`, at);
  });
}

async function partitioned(
  { name, args, at }: HintSyntax,
  scope: Scope,
  environment: Environment,
): Promise<LogicalPlan> {
  const [first] = args;
  const count = first?.kind === 'literal' && isIntegral(first.type) ? Number(first.value) : undefined;
  const names = args.slice(count === undefined ? 0 : 1).map(asName);
  const shuffle = name !== 'coalesce';
  if ((count ?? 1) < 1 || names.some(({ kind }) => kind === 'literal') || !(shuffle || (count && names.length === 0))) {
    const takes = shuffle ? 'a positive number of partitions, columns, or both' : 'a positive number of partitions';
    throw errorAt('INVALID_HINT', `The ${name.toUpperCase()} hint takes ${takes}.`, at);
  }
  const keys = await resolveAll(names, deepContextIn(scope, 'a hint', environment));
  return { kind: 'repartition', input: scope.plan, keys: name === 'repartition' ? keys : [], count, shuffle };
}

async function applyHint(syntax: HintSyntax, scope: Scope, environment: Environment): Promise<Scope> {
  const { name, args } = syntax;
  const hint = JOIN_HINTS.get(name);
  if (hint) return args.length > 0 ? scope : { ...scope, plan: { kind: 'hinted', input: scope.plan, hint } };
  if (PARTITIONING_HINTS.includes(name)) return { ...scope, plan: await partitioned(syntax, scope, environment) };
  const known = [...new Set(JOIN_HINTS.values()), ...PARTITIONING_HINTS].join(', ').toUpperCase();
  const cause = `The hint ${name.toUpperCase()} is ignored because there is no such hint.`;
  environment.analysis.notes.push(ignored(cause, `Use one of ${known}.`));
  return scope;
}

/** Analyses a query under hints. Those that name relations are carried down to them; the rest apply to its result. */
export async function withHints(
  hints: readonly HintSyntax[],
  environment: Environment,
  analyze: (hinted: Environment) => Promise<Scope>,
): Promise<Scope> {
  if (hints.length === 0) return analyze(environment);
  const named = hints.flatMap(relationHints);
  let scope = await analyze({ ...environment, hints: [...environment.hints, ...named] });
  for (const hint of hints.toReversed()) scope = await applyHint(hint, scope, environment);
  for (const { hint, relation } of named.filter(({ matched }) => !matched)) {
    const name = relation.join('.');
    const cause = `The hint ${hint.toUpperCase()}(${name}) is ignored because no relation in its FROM clause is called ${name}.`;
    environment.analysis.notes.push(ignored(cause, 'Name a table of that clause, by its alias if it has one.'));
  }
  return scope;
}

/** Puts on a relation the hints that name it, the first outermost. */
export function hintRelation(scope: Scope, name: readonly string[], { hints }: Environment): Scope {
  let { plan } = scope;
  for (const pending of hints.toReversed()) {
    if (!hasQualifier({ qualifier: name }, pending.relation)) continue;
    pending.matched = true;
    plan = { kind: 'hinted', input: plan, hint: pending.hint };
  }
  return { ...scope, plan };
}
