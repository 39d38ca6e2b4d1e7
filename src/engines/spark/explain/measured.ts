import type { Metrics, Operator } from '../../../plan/explanation.js';
import type { MeasuredOperator } from '../connect/messages.js';
import { inputsOf, isJoin, withoutWrappers } from './plan-text.js';

function metricsOf({ name, metrics }: MeasuredOperator): Metrics {
  const value = (key: string) => metrics[key] && Math.max(0, metrics[key].value ?? 0);
  const [files, listed] = [value('numFiles'), value('staticFilesNum')];
  const figures = {
    rows: value('numOutputRows') ?? value('shuffleRecordsWritten'),
    files,
    filesSkipped: files !== undefined && listed ? listed - files : undefined,
    bytes: value('filesSize') ?? value('shuffleBytesWritten') ?? value('dataSize'),
    tasks: name === 'AQEShuffleRead' ? value('numPartitions') : undefined,
    milliseconds: value('scanTime') ?? value('aggTime') ?? value('sortTime') ?? value('buildTime'),
  };
  return Object.fromEntries(Object.entries(figures).filter(([, figure]) => figure !== undefined));
}

/** Operators come parents first. Stages are numbered apart from the rest, so a parent is the nearest one with that id. */
function treeOf(operators: readonly MeasuredOperator[]): Operator | undefined {
  const path: { readonly id: number; readonly node: Operator & { children: Operator[] } }[] = [];
  for (const operator of operators) {
    const [, name = '', detail = ''] = /^(\w*) ?(.*)$/s.exec(operator.name) ?? [];
    const node = { name, detail: detail.trim(), metrics: metricsOf(operator), children: [] };
    while (path.length > 1 && path.at(-1)?.id !== (operator.parent ?? 0)) path.pop();
    path.at(-1)?.node.children.push(node);
    path.push({ id: operator.id ?? 0, node });
  }
  return path[0] && withoutWrappers(path[0].node)[0];
}

/** The planned operator that became this one. Adaptive execution may have dropped sorts and exchanges above it. */
function counterpart(ran: Operator, planned: Operator | undefined): Operator | undefined {
  if (!planned) return undefined;
  if (ran.name === planned.name || (isJoin(ran) && isJoin(planned))) return planned;
  if (ran.name === 'ReusedExchange' && planned.name.endsWith('Exchange')) return { ...planned, name: ran.name };
  if (ran.name === 'Scan' && planned.name === 'FileScan') return planned;
  return planned.name === 'Sort' || planned.name === 'Exchange' ? counterpart(ran, inputsOf(planned)[0]) : undefined;
}

function describe(ran: Operator, planned: Operator | undefined): Operator {
  const twin = counterpart(ran, planned);
  const inputs = twin ? inputsOf(twin) : ran.children.length === 1 ? [planned] : [];
  const children = ran.children.map((child, i) => describe(child, inputs[i]));
  if (!twin) return { ...ran, children };
  if (!isJoin(ran) || ran.name === twin.name) return { ...ran, name: twin.name, detail: twin.detail, children };
  const built = children.findIndex(({ name }) => name === 'BroadcastExchange');
  const side = built < 0 ? '' : `, Build${built === 0 ? 'Left' : 'Right'}`;
  return { ...ran, detail: twin.detail.replace(/, Build(Left|Right)/, '') + side, children };
}

/** Spark reports the final plan with figures but no keys, columns or filters. Those are taken from the first plan. */
export function finalPlan(measured: readonly MeasuredOperator[], first: Operator): Operator | undefined {
  const ran = treeOf(measured);
  return ran && describe(ran, first);
}
