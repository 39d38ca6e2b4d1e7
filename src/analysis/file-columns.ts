// `_metadata` and `input_file_name()`. Scans get the column only in a query that uses it, which is analysed again once that is known.
import { unsupported } from '../errors/error.js';
import { resolveScalar, resolveSubscript } from '../functions/index.js';
import { type Expr, literal, newAttribute } from '../plan/expression.js';
import { FILE_COLUMN, fileColumnType } from '../plan/file-column.js';
import type { LogicalPlan, Scan } from '../plan/logical.js';
import { inputsOf } from '../plan/plan-tree.js';
import type { CallSyntax } from '../plan/syntax/expression.js';
import { errorAt } from '../sql/index.js';
import { findField, STRING, sameName } from '../values/types.js';
import type { Analysis, ExprContext } from './environment.js';
import { type Column, columnOf, fileColumnsOf, type Scope, scopeOf } from './scope.js';

/** No column of a file can have it. */
const CARRIED = '\0file';

export function scopeOfScan(scan: Scan, { fileColumns }: Analysis): Scope {
  const scope = scopeOf(scan);
  if (fileColumns !== 'added') return scope;
  let name = FILE_COLUMN;
  while (findField(scan.source.schema, name)) name = `_${name}`;
  const metadata = newAttribute(name, fileColumnType(scan.source.format));
  const plan = { ...scan, output: [...scan.output, metadata], metadata };
  return { ...scope, plan, hidden: [{ ...columnOf(metadata), role: 'file' }] };
}

/** Combines the scopes of several paths by their columns' names, and keeps each row's file. */
export function keepingFiles(scopes: readonly Scope[], combine: (left: Scope, right: Scope) => Scope): Scope {
  if (scopes.length === 1) return scopes[0] as Scope;
  const { plan, columns } = scopes
    .map((scope): Scope => {
      const carried = fileColumnsOf(scope).map((column) => ({ ...column, name: CARRIED }));
      return { ...scope, columns: [...scope.columns, ...carried] };
    })
    .reduce(combine);
  const hidden = columns
    .filter(({ name }) => name === CARRIED)
    .map((column): Column => ({ ...column, name: FILE_COLUMN, role: 'file' }));
  return { plan, columns: columns.filter(({ name }) => name !== CARRIED), hidden };
}

/** Notes that a name which was not found may be the column that the scans do not have yet. */
export function wantFileColumns(parts: readonly string[], analysis: Analysis): void {
  if (analysis.fileColumns === 'unused' && parts.some((part) => sameName(part, FILE_COLUMN)))
    analysis.fileColumns = 'wanted';
}

function readsFiles(plan: LogicalPlan): boolean {
  return plan.kind === 'scan' || inputsOf(plan).some(readsFiles);
}

export function resolveInputFileName({ args, at }: CallSyntax, { scope, environment }: ExprContext): Expr {
  const { analysis, functions } = environment;
  if (args.length > 0) throw errorAt('WRONG_NUM_ARGS', '`input_file_name` takes no arguments.', at);
  wantFileColumns([FILE_COLUMN], analysis);
  if (analysis.fileColumns !== 'added') throw errorAt('INTERNAL_ERROR', 'The files are not known yet.', at);
  const [file, another] = fileColumnsOf(scope);
  if (another) {
    const message = 'These rows come from the files of several tables. Select input_file_name() before the join.';
    throw errorAt('MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION', message, at);
  }
  if (!file && readsFiles(scope.plan))
    throw unsupported(
      'input_file_name() on rows that no longer come straight from a file',
      'Select it from the table before any grouping, union or cache.',
    );
  if (!file) return literal('', STRING);
  // Spark spells one URL in two ways.
  const path = resolveSubscript(file.attribute, literal('file_path', STRING), functions);
  return resolveScalar('regexp_replace', [path, literal('^file:', STRING), literal('file://', STRING)], functions);
}
