import type { FunctionContext } from '../functions/index.js';
import { type Attribute, type Expr, literal, newAttribute } from '../plan/expression.js';
import type { Clause, RowChange } from '../plan/row-change.js';
import type { Source } from '../plan/source.js';
import type { ExprSyntax, NameSyntax } from '../plan/syntax/expression.js';
import type { ChangeRows, ClauseSyntax } from '../plan/syntax/statement.js';
import { errorAt } from '../sql/index.js';
import { type Field, findField, sameName } from '../values/types.js';
import { type Assignment, assigned, fieldByField, grown } from './assignments.js';
import { withCommonTables } from './common-tables.js';
import { isRepeatable } from './determinism.js';
import { type Environment, type ExprContext, inOrder } from './environment.js';
import { contextIn } from './expr-context.js';
import { resolveCondition, resolveExpr } from './expressions.js';
import { matchIn, quoted, unresolvedColumn } from './names.js';
import { analyzeQuery } from './queries.js';
import { fullName } from './relations.js';
import { aliased, attributesIn, type Column, exactPlan, type Scope, scopeOf } from './scope.js';
import { readAs } from './struct-alignment.js';

/** A clause whose values have yet to be fitted to the table's columns, which any clause may add to. */
interface Draft extends Omit<Clause, 'values'> {
  readonly assignments: readonly Assignment[];
}

interface Sides {
  readonly target: Scope;
  readonly source: Scope;
  readonly evolvesSchema: boolean;
}

const CLAUSE_NAMES = {
  matched: 'MATCHED',
  notMatched: 'NOT MATCHED BY TARGET',
  notMatchedBySource: 'NOT MATCHED BY SOURCE',
} as const;

function checkClauses(command: ChangeRows): void {
  const kinds = Object.keys(CLAUSE_NAMES) as (keyof typeof CLAUSE_NAMES)[];
  if (kinds.every((kind) => command[kind].length === 0))
    throw errorAt('MERGE_WITHOUT_WHEN', 'A MERGE needs a WHEN clause, to say what to do with its rows.');
  const kind = kinds.find((each) => command[each].slice(0, -1).some(({ condition }) => !condition));
  if (!kind) return;
  throw errorAt(
    `NON_LAST_${CLAUSE_NAMES[kind].replaceAll(' ', '_')}_CLAUSE_OMIT_CONDITION`,
    `A WHEN ${CLAUSE_NAMES[kind]} clause with no condition takes every row, and leaves none for the next. Put it last.`,
  );
}

/** A condition is tested once to find the files, and again to write them. */
export async function resolveRowCondition(syntax: ExprSyntax, context: ExprContext): Promise<Expr> {
  const condition = await resolveCondition(syntax, context);
  if (isRepeatable(condition)) return condition;
  const message = `The condition of ${context.clause} cannot be random. Draw the rows in the source of a MERGE.`;
  throw errorAt('INVALID_NON_DETERMINISTIC_EXPRESSIONS', message, syntax.at);
}

/** What a column of the table holds in a row that no clause sets it in. */
export function keptValue(target: readonly Attribute[], { name, type }: Field, functions: FunctionContext): Expr {
  const column = findField(target, name);
  return column ? readAs(column, type, name, functions) : literal(null, type);
}

function pathOf(name: NameSyntax, { target, source, evolvesSchema }: Sides): string[] {
  const qualifier = target.columns[0]?.qualifier ?? [];
  const added = evolvesSchema ? source.columns.map((column): Column => ({ ...column, qualifier })) : [];
  const match = matchIn(target.columns, name) ?? matchIn(added, name);
  if (!match) throw unresolvedColumn(name, target.columns);
  return [match.column.name, ...match.fields];
}

/** What `*` stands for: every column of the table, or with schema evolution every column of the source. */
function allColumns(kind: Clause['kind'], sides: Sides, functions: FunctionContext): Assignment[] {
  const { target, source, evolvesSchema } = sides;
  const assignments = (evolvesSchema ? source : target).columns.map(({ name }) => {
    const match = matchIn(source.columns, { parts: [name] });
    if (match) return { path: [name], value: match.column.attribute };
    const message = `${kind.toUpperCase()} * needs every column of the table, and the source has no ${quoted([name])}. Name the columns, or use WITH SCHEMA EVOLUTION.`;
    throw errorAt('UNRESOLVED_COLUMN', message);
  });
  return evolvesSchema && kind === 'update'
    ? assignments.flatMap((each) => fieldByField(each, functions))
    : assignments;
}

async function draft(clause: ClauseSyntax, context: ExprContext, sides: Sides): Promise<Draft> {
  const { kind, assignments = [] } = clause;
  const condition = clause.condition && (await resolveRowCondition(clause.condition, context));
  if (assignments === 'all')
    return { kind, condition, assignments: allColumns(kind, sides, context.environment.functions) };
  const resolved = await inOrder(assignments, async ({ column, value }): Promise<Assignment> => {
    const path = pathOf(column, sides);
    if (kind === 'insert' && path.length > 1) {
      const message = `INSERT takes whole columns, not the field ${quoted(path)}. Build the struct with named_struct.`;
      throw errorAt('DELTA_UNSUPPORTED_NESTED_FIELD_IN_OPERATION', message, column.at);
    }
    return { path, value: await resolveExpr(value, context), at: column.at };
  });
  return { kind, condition, assignments: resolved };
}

export async function resolveRowChange(command: ChangeRows, table: Source, around: Environment): Promise<RowChange> {
  checkClauses(command);
  const { operation, alias, evolvesSchema = false } = command;
  const environment = withCommonTables(command.commonTables ?? [], around);
  const { functions } = environment;
  const output = table.schema.map(({ name, type }) => newAttribute(name, type));
  const qualifier = alias === undefined ? fullName(command.table, environment) : [alias];
  const target = aliased(scopeOf({ kind: 'scan', source: table, output }), qualifier, undefined, {});
  const source = command.source ? await analyzeQuery(command.source, environment) : { ...target, columns: [] };
  const both: Scope = {
    plan: { kind: 'join', type: 'inner', left: target.plan, right: source.plan },
    columns: [...target.columns, ...source.columns],
  };
  const within = (scope: Scope): ExprContext => contextIn(scope, operation, environment);
  const on = command.on && (await resolveRowCondition(command.on, within(both)));
  const drafts = (clauses: readonly ClauseSyntax[], scope: Scope, mayEvolve: boolean): Promise<Draft[]> =>
    inOrder(clauses, (clause) => draft(clause, within(scope), { target, source, evolvesSchema: mayEvolve }));
  const matched = await drafts(command.matched, both, evolvesSchema);
  const notMatched = await drafts(command.notMatched, source, evolvesSchema);
  const notMatchedBySource = await drafts(command.notMatchedBySource, target, false);

  const given = source.columns.map(({ name, attribute }) => ({ name, type: attribute.type }));
  const schema = (evolvesSchema ? [...matched, ...notMatched] : [])
    .flatMap(({ assignments }) => assignments)
    .reduce((fields, { path }) => grown(fields, given, path), table.schema);
  const columns = attributesIn(target.columns);
  const fitted = ({ kind, condition, assignments }: Draft): Clause => {
    const values = schema.map((field) => {
      const own = assignments.filter(({ path: [name = ''] }) => sameName(name, field.name));
      if (own.length === 0) return undefined;
      return assigned(keptValue(columns, field, functions), own, { functions, evolvesSchema });
    });
    return { kind, condition, values };
  };
  return {
    target: columns,
    schema,
    source: command.source && exactPlan(source),
    on,
    matched: matched.map(fitted),
    notMatched: notMatched.map(fitted),
    notMatchedBySource: notMatchedBySource.map(fitted),
  };
}
