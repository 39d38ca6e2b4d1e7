import type { JoinHint, LogicalPlan } from '../plan/logical.js';
import type { Note } from '../plan/notes.js';
import { bottomUp, mapSubqueries } from './traversal.js';

function ignored(hint: JoinHint, reason: string, fix: string): Note {
  return { code: 'HINT_IGNORED', cause: `The ${hint.toUpperCase()} hint is ignored because ${reason}.`, fix };
}

/** Takes the hints off a join's input, looking through every node that has one input. Outermost first. */
function takeHints(plan: LogicalPlan): [LogicalPlan, JoinHint[]] {
  if (!('input' in plan)) return [plan, []];
  const [input, hints] = takeHints(plan.input);
  if (plan.kind === 'hinted') return [input, [plan.hint, ...hints]];
  return [hints.length === 0 ? plan : { ...plan, input }, hints];
}

function takeHint(plan: LogicalPlan, notes: Note[]): [LogicalPlan, JoinHint | undefined] {
  const [bare, [hint, ...others]] = takeHints(plan);
  for (const other of others.filter((candidate) => candidate !== hint)) {
    notes.push(
      ignored(other, `the same side of the join also has the hint ${hint?.toUpperCase()}`, 'Keep one of them.'),
    );
  }
  return [bare, hint];
}

/** Moves each hint into the nearest join above it. In a subquery it waits at the top, in case that becomes a join. */
export function placeHints(plan: LogicalPlan, notes: Note[]): LogicalPlan {
  const withSubqueries = mapSubqueries(plan, (subquery) => {
    const [input, hint] = takeHint(placeHints(subquery, notes), notes);
    return hint ? { kind: 'hinted', input, hint } : input;
  });
  return bottomUp(withSubqueries, (node) => {
    if (node.kind !== 'join') return node;
    const [left, leftHint] = takeHint(node.left, notes);
    const [right, rightHint] = takeHint(node.right, notes);
    return leftHint || rightHint ? { ...node, left, right, leftHint, rightHint } : node;
  });
}

/** A subquery's plan, and the hint that waits at its top. */
export function splitHint(plan: LogicalPlan): [LogicalPlan, JoinHint | undefined] {
  const [bare, [hint]] = takeHints(plan);
  return [bare, hint];
}

export function dropUnplacedHints(plan: LogicalPlan, notes: Note[]): LogicalPlan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'hinted') return node;
    notes.push(ignored(node.hint, 'what it marks is not a side of a join', 'Put it on a relation that is joined.'));
    return node.input;
  });
}
