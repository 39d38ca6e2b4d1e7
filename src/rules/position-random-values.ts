import { unsupported } from '../errors/error.js';
import { atPosition, isDeterministic, isRandom } from '../functions/index.js';
import { type Attribute, type Expr, literal, newAttribute, type SortKey, type WindowCall } from '../plan/expression.js';
import { mapOperands } from '../plan/expression-tree.js';
import { type Join, type LogicalPlan, outputOf, type Union } from '../plan/logical.js';
import { appendColumns, passThrough, projectTo } from '../plan/plan-building.js';
import { expressionsOf, inputsOf, mapExpressions, outerReferences, subqueryPlansOf } from '../plan/plan-tree.js';
import { isTextFormat } from '../tables/formats.js';
import { BIGINT, INT } from '../values/types.js';
import { isLateral } from './traversal.js';

/** A plan with further columns, of whole numbers, that together tell each of its rows from every other, on every run. */
interface Positioned {
  readonly plan: LogicalPlan;
  readonly position: readonly Attribute[];
}

const whole = (number: number): Expr => literal(BigInt(number), BIGINT);
const asBigint = (input: Expr): Expr =>
  input.type.kind === 'bigint' ? input : { kind: 'cast', input, type: BIGINT, mode: 'ansi' };
const ascending = (expr: Expr): SortKey => ({ expr, descending: false, nullsFirst: true });
const newPosition = (): Attribute => newAttribute('position', BIGINT);
const isCorrelated = (plan: LogicalPlan): boolean => outerReferences(plan).length > 0;

function holdsRandom(plan: LogicalPlan): boolean {
  const exprs = expressionsOf(plan).filter(({ kind }) => kind !== 'attribute');
  return !exprs.every(isDeterministic) || [...inputsOf(plan), ...exprs.flatMap(subqueryPlansOf)].some(holdsRandom);
}

function drawsForEachRow(expr: Expr): boolean {
  return !isDeterministic(expr) || subqueryPlansOf(expr).some((plan) => isCorrelated(plan) && holdsRandom(plan));
}

function drawnAt(expr: Expr, position: readonly Expr[]): Expr {
  if (expr.kind === 'subquery') {
    const { plan } = rewrite(expr.plan, isCorrelated(expr.plan) ? position : [], false);
    return { ...expr, plan, values: expr.values.map((value) => drawnAt(value, position)) };
  }
  if (expr.kind !== 'call') return mapOperands(expr, (operand) => drawnAt(operand, position));
  const args = expr.args.map((arg): Expr => {
    if (arg.kind !== 'lambda' || expr.name === 'let' || isDeterministic(arg)) return drawnAt(arg, position);
    if (expr.name !== 'transform' && expr.name !== 'filter')
      throw unsupported(`A random value in the lambda of \`${expr.name}\``, 'Draw the values with transform first.');
    const [element, index = newAttribute('index', INT)] = arg.parameters as [Attribute, Attribute?];
    return { ...arg, parameters: [element, index], body: drawnAt(arg.body, [...position, index]) };
  });
  if (!isRandom(expr.name)) return { ...expr, args };
  return { ...expr, name: atPosition(expr.name), args: [...args, ...position.map(asBigint)] };
}

/** With no keys, the rows must come from files, which are read in one order. */
function numbered(input: LogicalPlan, keys: readonly Attribute[] = []): Positioned {
  const attribute = newPosition();
  const call = { kind: 'ranking', name: 'row_number', args: [], ignoreNulls: false, type: BIGINT } as const;
  const functions = [{ attribute, value: { function: call, orderBy: keys.map(ascending) } }];
  return { plan: { kind: 'window', input, partitionBy: [], functions }, position: [attribute] };
}

/** The other window functions give all the rows that tie one value. */
function splitsTies({ function: { name }, frame }: WindowCall): boolean {
  return frame?.unit === 'rows' || ['row_number', 'ntile', 'lag', 'lead'].includes(name);
}

function keepsOneOrder(plan: LogicalPlan): boolean {
  if (['join', 'aggregate', 'window', 'union', 'repartition'].includes(plan.kind)) return false;
  return ['sort', 'limit', 'shared'].includes(plan.kind) || inputsOf(plan).every(keepsOneOrder);
}

function rewriteJoin(join: Join, outer: readonly Expr[], isWanted: boolean): Positioned {
  const drawsLaterally = isLateral(join) && holdsRandom(join.right);
  const left = rewrite(join.left, outer, isWanted || drawsLaterally);
  const keepsRight = join.type !== 'semi' && join.type !== 'anti';
  const right = rewrite(join.right, drawsLaterally ? [...outer, ...left.position] : outer, isWanted && keepsRight);
  const plan = mapExpressions({ ...join, left: left.plan, right: right.plan }, (expr) => drawnAt(expr, outer));
  return { plan, position: [...left.position, ...right.position] };
}

function rewriteUnion(union: Union, outer: readonly Expr[], isWanted: boolean): Positioned {
  const branches = union.inputs.map((input) => ({ columns: outputOf(input), ...rewrite(input, outer, isWanted) }));
  if (!isWanted) return { plan: { ...union, inputs: branches.map(({ plan }) => plan) }, position: [] };
  const position = Array.from({ length: 1 + Math.max(...branches.map((each) => each.position.length)) }, newPosition);
  const inputs = branches.map((branch, index): LogicalPlan => {
    const numbers = [whole(index), ...branch.position.map(asBigint)];
    const added = position.map((_, i) => ({ attribute: newPosition(), value: numbers[i] ?? whole(0) }));
    return { kind: 'project', input: branch.plan, items: [...branch.columns.map(passThrough), ...added] };
  });
  return { plan: { ...union, inputs, output: [...union.output, ...position] }, position };
}

function rewriteStep(
  step: Extract<LogicalPlan, { input: unknown }>,
  outer: readonly Expr[],
  isWanted: boolean,
): Positioned {
  const draws = expressionsOf(step).some(drawsForEachRow);
  const startsAfresh = step.kind === 'aggregate' || step.kind === 'shared';
  const { plan: input, position } = rewrite(step.input, outer, draws || (isWanted && !startsAfresh));
  const plan = mapExpressions({ ...step, input }, (expr) => drawnAt(expr, [...outer, ...position]));
  if (!isWanted) return { plan, position: startsAfresh || plan.kind === 'project' ? [] : position };
  switch (plan.kind) {
    case 'shared':
      return numbered(plan);
    case 'aggregate':
      return numbered(plan, [
        ...plan.groups.map(({ attribute }) => attribute),
        ...(plan.groupingSets ? [plan.groupingSets.id] : []),
      ]);
    case 'project':
      return { plan: { ...plan, items: [...plan.items, ...position.map(passThrough)] }, position };
    case 'generate': {
      const index = plan.position ?? newAttribute('position', INT);
      return { plan: { ...plan, position: index }, position: [...position, index] };
    }
    // These three break ties, so that a filter or a limit above keeps the same one of several equal rows each time.
    case 'window': {
      const functions = plan.functions.map(({ attribute, value }) => ({
        attribute,
        value: splitsTies(value) ? { ...value, orderBy: [...value.orderBy, ...position.map(ascending)] } : value,
      }));
      return { plan: { ...plan, functions }, position };
    }
    case 'sort':
      return { plan: { ...plan, keys: [...plan.keys, ...position.map(ascending)] }, position };
    case 'limit':
      return keepsOneOrder(step.input)
        ? { plan, position }
        : { plan: { ...plan, input: { kind: 'sort', input, keys: position.map(ascending) } }, position };
    default: {
      if (plan.kind !== 'filter' || !draws) return { plan, position };
      // A sample's rows are those that drew low. With the same position, that seed would draw low for them again.
      const attribute = newPosition();
      return { plan: appendColumns(plan, [{ attribute, value: whole(0) }]), position: [...position, attribute] };
    }
  }
}

function rewriteNode(plan: LogicalPlan, outer: readonly Expr[], isWanted: boolean): Positioned {
  if (plan.kind === 'join') return rewriteJoin(plan, outer, isWanted);
  if (plan.kind === 'union') return rewriteUnion(plan, outer, isWanted);
  if ('input' in plan) return rewriteStep(plan, outer, isWanted);
  if (!isWanted) return { plan, position: [] };
  const row = newPosition();
  switch (plan.kind) {
    case 'range':
      return { plan: appendColumns(plan, [{ attribute: row, value: plan.attribute }]), position: [row] };
    case 'values': {
      const rows = plan.rows.map((values, i) => [...values, whole(i)]);
      return { plan: { ...plan, rows, output: [...plan.output, row] }, position: [row] };
    }
    case 'local': {
      const { schema, rows } = plan.data;
      const data = { schema: [...schema, row], rows: rows.map((values, i) => [...values, BigInt(i)]) };
      return { plan: { ...plan, data, output: [...plan.output, row] }, position: [row] };
    }
    case 'reused':
      return numbered(plan);
    case 'scan': {
      if (isTextFormat(plan.source.format)) return numbered(plan);
      const file = newAttribute('file', BIGINT);
      return { plan: { ...plan, output: [...plan.output, file, row], position: { file, row } }, position: [file, row] };
    }
  }
}

/** `outer` is the position of the row for which a correlated plan runs. Unless its own `isWanted`, a plan keeps its columns. */
function rewrite(original: LogicalPlan, outer: readonly Expr[], isWanted: boolean): Positioned {
  const { plan, position } = rewriteNode(original, outer, isWanted);
  return isWanted || position.length === 0
    ? { plan, position }
    : { plan: projectTo(plan, outputOf(original)), position: [] };
}

/**
 * Makes each random value a function of its seed and of its row's position, so that it is the same in every task, retry
 * and action, and the other rules may move it like any value. Drawing from the row's values would give equal rows equal draws.
 */
export function positionRandomValues(plan: LogicalPlan): LogicalPlan {
  return holdsRandom(plan) ? rewrite(plan, [], false).plan : plan;
}
