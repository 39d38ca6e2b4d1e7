import { mapConcurrently } from '../../collections/map-concurrently.js';
import { type Aggregate, childrenOf, type Physical, withChildren } from '../../physical/plan.js';
import { projectPlan } from '../../physical/planner.js';
import { type Expr, literal, newAttribute } from '../../plan/expression.js';
import type { Named } from '../../plan/logical.js';
import { passThrough } from '../../plan/plan-building.js';
import { SMALLINT, STRING } from '../../values/types.js';
import type { Run } from '../run.js';
import { fewValuesIn, MIN_ROWS_TO_CODE, type StoredString, storedStringOf } from './few-values.js';
import { sampleTask } from './task.js';

interface CodedKey {
  readonly group: Named;
  readonly stored: StoredString;
  readonly code: Named;
  readonly decoded: Expr;
}

/** A grouping key that comes, through no other grouping, from a string column that seems to have few values. */
async function codedKey(group: Named, input: Physical, run: Run): Promise<CodedKey[]> {
  const stored = storedStringOf(input, group.value);
  if (!stored || stored.scan.origin.source.layout.partitionBy.includes(stored.column)) return [];
  if (!stored.path.every(({ kind }) => ['filter', 'project', 'join', 'broadcast'].includes(kind))) return [];
  const task = sampleTask(stored.scan);
  const strings = task && (await fewValuesIn(stored, task, run));
  if (!strings) return [];
  const values = literal(JSON.stringify([...strings, null]), STRING);
  const count = literal(strings.length + 1, SMALLINT);
  const attribute = newAttribute('code', SMALLINT);
  const value: Expr = { kind: 'call', name: 'key_code', args: [stored.attribute, values, count], type: SMALLINT };
  const decoded: Expr = { kind: 'call', name: 'key_value', args: [attribute, values], type: STRING };
  return [{ group, stored, code: { attribute, value }, decoded }];
}

/** Computes a column just above a scan, and carries it up. The scan itself stays, as tasks know their shares by it. */
function carrying(plan: Physical, scan: Physical, item: Named): Physical {
  if (plan === scan) return projectPlan(scan, [...scan.output.map(passThrough), item]);
  const before = childrenOf(plan);
  const after = before.map((child) => carrying(child, scan, item));
  if (after.every((child, i) => child === before[i])) return plan;
  const rebuilt = { ...withChildren(plan, after), output: [...plan.output, item.attribute] };
  return rebuilt.kind === 'project' ? { ...rebuilt, items: [...rebuilt.items, passThrough(item.attribute)] } : rebuilt;
}

function groupByCodes(plan: Aggregate, keys: readonly CodedKey[]): Physical {
  const input = keys.reduce((below, { stored, code }) => carrying(below, stored.scan, code), plan.input);
  const groups = plan.groups.map((group) => {
    const key = keys.find((each) => each.group === group);
    return key ? passThrough(key.code.attribute) : group;
  });
  const output = [...groups, ...plan.aggregates].map((item) => item.attribute);
  const decoded = plan.output.map((attribute) => ({
    attribute,
    value: keys.find(({ group }) => group.attribute.id === attribute.id)?.decoded ?? attribute,
  }));
  return projectPlan({ ...plan, input, groups, output }, decoded);
}

/**
 * A faster form of a stage that ends in a partial aggregate: string keys with few values become small codes where they are read.
 * The values come from a sample, so a task that meets another fails with `UNSEEN_KEY`.
 */
export async function withCodedKeys(root: Physical, run: Run): Promise<Physical | undefined> {
  if (root.kind !== 'aggregate' || !root.partial || root.input.estimate.rows < MIN_ROWS_TO_CODE) return undefined;
  const concurrency = { concurrency: run.database.concurrency, signal: run.signal };
  const keys = (await mapConcurrently(root.groups, concurrency, (group) => codedKey(group, root.input, run))).flat();
  // DuckDB itself groups by a lone key's dictionary, as long as no hash table has taken that apart.
  const isDictionaryAlready =
    root.groups.length === 1 && keys.every(({ stored }) => stored.scan.estimate.rows >= root.input.estimate.rows);
  return keys.length === 0 || isDictionaryAlready ? undefined : groupByCodes(root, keys);
}
