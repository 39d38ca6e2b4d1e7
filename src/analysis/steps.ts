import { type Attribute, type Expr, newAttribute, type WindowCall } from '../plan/expression.js';
import { sameExpr } from '../plan/expression-tree.js';
import {
  type Generate,
  generatedBy,
  type LogicalPlan,
  type Named,
  type Project,
  type Window,
} from '../plan/logical.js';
import { appendColumns, idsOf, ONE_ROW } from '../plan/plan-building.js';
import { expressionsOf, mapExpressions, referencesOf } from '../plan/plan-tree.js';

/** A node that has no input yet, and lists only what it adds. */
type Step = Project | Window | Generate;

function definedBy(step: Step): Attribute[] {
  if (step.kind === 'generate') return generatedBy(step);
  return (step.kind === 'project' ? step.items : step.functions).map(({ attribute }) => attribute);
}

function usedBy(step: Step): Attribute[] {
  return expressionsOf(step).flatMap(referencesOf);
}

function samePartitioning(a: Window, b: Window): boolean {
  const covers = (some: Window, other: Window) =>
    other.partitionBy.every((key) => some.partitionBy.some((own) => sameExpr(own, key)));
  return covers(a, b) && covers(b, a);
}

/**
 * The values, window functions and generators of one SELECT. Each stands for an attribute that later ones may use,
 * so an alias is computed once however often it is named.
 */
export class Steps {
  #pending: Step[] = [];
  readonly #byId = new Map<number, Step>();

  value(name: string, value: Expr): Attribute {
    const attribute = newAttribute(name, value.type);
    this.add({ kind: 'project', input: ONE_ROW, items: [{ attribute, value }] });
    return attribute;
  }

  window(partitionBy: readonly Expr[], value: WindowCall): Attribute {
    const attribute = newAttribute(value.function.name, value.function.type);
    this.add({ kind: 'window', input: ONE_ROW, partitionBy, functions: [{ attribute, value }] });
    return attribute;
  }

  add(step: Step): void {
    this.#pending.push(step);
    for (const { id } of definedBy(step)) this.#byId.set(id, step);
  }

  defines({ id }: Attribute): boolean {
    return this.#byId.has(id);
  }

  /** The steps that an expression depends on, directly or through others. */
  behind(expr: Expr): Step[] {
    const stepsOf = (attributes: Attribute[]) => attributes.flatMap(({ id }) => this.#byId.get(id) ?? []);
    const found = new Set(stepsOf(referencesOf(expr)));
    for (const step of found) for (const earlier of stepsOf(usedBy(step))) found.add(earlier);
    return [...found];
  }

  /** `owner` is the attribute that the expression helps to compute. */
  rewrite(change: (expr: Expr, owner: Attribute | undefined, isValue: boolean) => Expr): void {
    const steps = this.#pending;
    this.#pending = [];
    for (const step of steps) {
      this.add(mapExpressions(step, (expr) => change(expr, definedBy(step)[0], step.kind === 'project')) as Step);
    }
  }

  /** Stacks the steps not yet applied, or only those among them that `wanted` needs, on a plan. */
  applyTo(input: LogicalPlan, wanted?: Expr): LogicalPlan {
    const chosen = new Set(wanted ? this.behind(wanted) : this.#pending);
    let waiting = this.#pending.filter((step) => chosen.has(step));
    this.#pending = this.#pending.filter((step) => !chosen.has(step));
    let plan = input;
    while (waiting.length > 0) {
      const missing = idsOf(waiting.flatMap(definedBy));
      const ready = waiting.filter((step) => !usedBy(step).some(({ id }) => missing.has(id)));
      const [next, applied] = stack(plan, ready);
      plan = next;
      waiting = waiting.filter((step) => !applied.includes(step));
    }
    return plan;
  }
}

/** Computes a window's keys beneath it, since DuckDB refuses a key that is random or can fail. */
function withPlainKeys(window: Window): Window {
  const computed: Named[] = [];
  const plain = (value: Expr): Expr => {
    if (value.kind === 'attribute' || value.kind === 'literal') return value;
    const known = computed.find((item) => sameExpr(item.value, value));
    const attribute = known?.attribute ?? newAttribute('key', value.type);
    if (!known) computed.push({ attribute, value });
    return attribute;
  };
  const partitionBy = window.partitionBy.map(plain);
  const functions = window.functions.map(({ attribute, value }) => {
    const orderBy = value.orderBy.map((key) => ({ ...key, expr: plain(key.expr) }));
    return { attribute, value: { ...value, orderBy } };
  });
  return { kind: 'window', input: appendColumns(window.input, computed), partitionBy, functions };
}

/** Generators go first, so that window functions and random values see each generated row. */
function stack(input: LogicalPlan, ready: readonly Step[]): [LogicalPlan, readonly Step[]] {
  const generator = ready.find((step) => step.kind === 'generate');
  if (generator) return [{ ...generator, input }, [generator]];
  const windows = ready.filter((step) => step.kind === 'window');
  const [first] = windows;
  if (first) {
    const alike = windows.filter((window) => window === first || samePartitioning(window, first));
    return [withPlainKeys({ ...first, input, functions: alike.flatMap(({ functions }) => functions) }), alike];
  }
  const items = ready.flatMap((step) => (step.kind === 'project' ? step.items : []));
  return [appendColumns(input, items), ready];
}
