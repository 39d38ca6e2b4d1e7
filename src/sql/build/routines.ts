import type { ExprSyntax, Position } from '../../plan/syntax/expression.js';
import type { FunctionDefinition } from '../../plan/syntax/function.js';
import { errorAt } from '../errors.js';

export function functionName(parts: readonly string[], isTemporary: boolean, at: Position): readonly string[] {
  if (!isTemporary || parts.length === 1) return parts;
  throw errorAt('INVALID_SQL_SYNTAX', `A temporary function is in no database. Name it ${parts.at(-1)}.`, at);
}

function repeatedName(named: readonly { readonly name: string }[]): string | undefined {
  const seen = new Set<string>();
  return named.find(({ name }) => seen.size === seen.add(name.toLowerCase()).size)?.name;
}

/** `SELECT x + 1` is the expression alone, which may then stand where no subquery can. */
function withoutBareSelect(value: ExprSyntax): ExprSyntax {
  if (value.kind !== 'subquery' || value.test !== 'scalar' || value.query.kind !== 'select') return value;
  const { from, groupBy, having, items } = value.query;
  const [item] = items;
  return item && items.length === 1 && !from && !groupBy && !having ? item : value;
}

export function functionDefinition(
  parameters: FunctionDefinition['parameters'],
  body: FunctionDefinition['body'],
  traits: readonly string[],
  at: Position,
): FunctionDefinition {
  const parameter = repeatedName(parameters);
  if (parameter) throw errorAt('DUPLICATE_ROUTINE_PARAMETER_NAMES', `Two parameters are named \`${parameter}\`.`, at);
  const column = body.kind === 'table' && repeatedName(body.returns ?? []);
  if (column) throw errorAt('DUPLICATE_ROUTINE_RETURNS_COLUMNS', `Two columns are named \`${column}\`.`, at);
  const late = parameters.find((each, i) => !each.default && parameters[i - 1]?.default);
  if (late) {
    const message = `\`${late.name}\` follows a parameter with a DEFAULT, so it needs one too.`;
    throw errorAt('USER_DEFINED_FUNCTIONS', message, at);
  }
  return {
    parameters,
    body: body.kind === 'scalar' ? { ...body, value: withoutBareSelect(body.value) } : body,
    readsNoData: traits.includes('CONTAINS SQL'),
  };
}
