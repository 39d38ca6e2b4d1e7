import type { Operator } from '../plan/explanation.js';
import { formatMetrics } from '../plan/explanation-text.js';
import { type Html, html } from './html.js';

export const operatorsOf = (operator: Operator): Operator[] => [operator, ...operator.children.flatMap(operatorsOf)];

export const isShuffle = ({ name, detail }: Operator): boolean =>
  name === 'Exchange' && !detail.startsWith('SinglePartition');

function movementOf(operator: Operator): readonly [tone: string, label: string] | undefined {
  if (isShuffle(operator)) return ['warning', 'shuffle'];
  if (operator.name === 'BroadcastExchange') return ['good', 'broadcast'];
  return operator.name === 'Exchange' ? ['info', 'gather'] : undefined;
}

/** A plan as a tree of boxes, with its result on top. A stage's bar is its time against the slowest stage's. */
export function planDiagram(plan: Operator): Html {
  const slowest = Math.max(1, ...operatorsOf(plan).map(({ metrics }) => metrics?.milliseconds ?? 0));
  const draw = (operator: Operator): Html => {
    const { name, detail, duckdb, metrics, reasons, children } = operator;
    const [tone, label] = movementOf(operator) ?? [];
    const time = metrics?.milliseconds;
    return html`<li><div class="node ${tone}"><b>${name}</b>${label && html`<span class="badge">${label}</span>`}<small>${detail}</small>${
      duckdb && html`<small>DuckDB: ${duckdb.join(', ')}</small>`
    }${metrics && html`<div>${formatMetrics(metrics)}</div>`}${reasons && html`<small>${reasons.join('; ')}</small>`}${time !== undefined && html`<div class="time"><i style="width:${Math.round((100 * time) / slowest)}%"></i></div>`}</div>${
      children.length > 0 && html`<ul>${children.map(draw)}</ul>`
    }</li>`;
  };
  return html`<div class="plan"><ul>${draw(plan)}</ul></div>`;
}
