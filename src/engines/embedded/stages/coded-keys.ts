import { resolveScalar } from '../../../functions/index.js';
import { type Origin, originOf } from '../../../physical/lineage.js';
import { type Aggregate, childrenOf, type Physical, withChildren } from '../../../physical/plan.js';
import { projectPlan } from '../../../physical/planner.js';
import { type Attribute, type Expr, literal, newAttribute } from '../../../plan/expression.js';
import type { Named } from '../../../plan/logical.js';
import { passThrough } from '../../../plan/plan-building.js';
import { INT, STRING } from '../../../plan/types.js';
import type { Run } from '../run.js';
import { columnName } from '../sql.js';
import { withStatement } from './statement.js';
import { sampleTask } from './task.js';

/** Below this many rows, finding the values costs more than their codes save. */
const FEWEST_ROWS = 2_000_000;
const MOST_VALUES = 255;
const CODE_BITS = 8;
const MOST_CODED_KEYS = 3;

interface CodedKey {
  readonly group: Named;
  readonly origin: Origin;
  readonly column: Attribute;
  /** As a JSON array. */
  readonly values: Expr;
}

/** A grouping key that comes, through no other grouping, from a string column that seems to have few values. */
async function codedKey(group: Named, input: Physical, run: Run): Promise<CodedKey[]> {
  const origin = group.value.type.kind === 'string' ? originOf(input, group.value) : undefined;
  const column = origin?.scan.output.find(({ name }) => name === origin.column);
  if (origin?.change !== 'none' || !column || origin.scan.origin.source.layout.partitionBy.includes(column.name))
    return [];
  const task = sampleTask(origin.scan);
  if (!task || !origin.path.every(({ kind }) => ['filter', 'project', 'join', 'broadcast'].includes(kind))) return [];
  const { signal } = run;
  const found = await withStatement(origin.scan, task, run, { signal }, (sql) =>
    run.database.query(`SELECT DISTINCT ${columnName(column)} FROM (${sql}) LIMIT ${MOST_VALUES}`, {
      signal,
    }),
  );
  const values = literal(JSON.stringify([...new Set([...found.flat(), null])]), STRING);
  return found.length < MOST_VALUES ? [{ group, origin, column, values }] : [];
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

function groupByCodes(plan: Aggregate, keys: readonly CodedKey[], run: Run): Physical {
  const call = (name: string, ...args: Expr[]): Expr => resolveScalar(name, args, run.functions);
  const internal = (name: string, type: Expr['type'], ...args: Expr[]): Expr => ({ kind: 'call', name, args, type });
  const placeOf = (position: number): Expr => literal(2 ** (position * CODE_BITS), INT);
  let { input } = plan;
  const codes = keys.map(({ origin, column, values }, position) => {
    const code = internal('key_code', INT, column, values);
    const item = {
      attribute: newAttribute('code', INT),
      value: position === 0 ? code : call('*', code, placeOf(position)),
    };
    input = carrying(input, origin.scan, item);
    return item.attribute as Expr;
  });
  const packed = { attribute: newAttribute('codes', INT), value: codes.reduce((all, code) => call('|', all, code)) };
  const groups = [packed, ...plan.groups.filter((group) => !keys.some((key) => key.group === group))];
  const output = [...groups, ...plan.aggregates].map((item) => item.attribute);
  const decoded = plan.output.map((attribute): Named => {
    const position = keys.findIndex(({ group }) => group.attribute.id === attribute.id);
    const key = keys[position];
    if (!key) return passThrough(attribute);
    const code = call(
      '&',
      call('shiftright', packed.attribute, literal(position * CODE_BITS, INT)),
      literal(2 ** CODE_BITS - 1, INT),
    );
    return { attribute, value: internal('key_value', STRING, code, key.values) };
  });
  return projectPlan({ ...plan, input, groups, output }, decoded);
}

/**
 * A faster form of a stage that ends in a partial aggregate: string keys with few values become small codes where they are read,
 * and the rows are grouped by one integer. The values come from a sample, so a task that meets another fails with `UNSEEN_KEY`.
 */
export async function withCodedKeys(root: Physical, run: Run): Promise<Physical | undefined> {
  if (root.kind !== 'aggregate' || !root.partial || root.input.estimate.rows < FEWEST_ROWS) return undefined;
  const keys: CodedKey[] = [];
  for (const group of root.groups)
    if (keys.length < MOST_CODED_KEYS) keys.push(...(await codedKey(group, root.input, run)));
  // The largest table's code goes first, where it needs no shifting.
  keys.sort((a, b) => b.origin.scan.estimate.rows - a.origin.scan.estimate.rows);
  // DuckDB itself groups by a lone key's dictionary, as long as no hash table has taken that apart.
  const isDictionaryAlready =
    root.groups.length === 1 && keys.every(({ origin }) => origin.scan.estimate.rows >= root.input.estimate.rows);
  return keys.length === 0 || isDictionaryAlready ? undefined : groupByCodes(root, keys, run);
}
