import type {
  Advice,
  Cost,
  Diagnosis,
  Finding,
  Fix,
  QueryAdvice,
  TableAdvice,
  TableSummary,
} from '../advisor/types.js';
import { sumOf } from '../collections/lists.js';
import type { Explanation, Metrics } from '../plan/explanation.js';
import type { Note } from '../plan/notes.js';
import { counted, duration, grouped } from '../text/amounts.js';
import { formatBytes } from '../text/bytes.js';
import { tableCharts } from './charts.js';
import { type Content, Html, html } from './html.js';
import { isShuffle, operatorsOf, planDiagram } from './plan-diagram.js';
import { STYLE } from './style.js';
import {
  adviceHeadline,
  diagnosisHeadline,
  evidenceWords,
  layoutWords,
  outcomeWords,
  placeWords,
  runs,
  seconds,
  sizeWords,
  statementWords,
} from './words.js';

type Figures = readonly (readonly [label: string, value: string])[];

function page(command: string, headline: string, body: Content): string {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>unshuffle ${command}</title><style>${new Html(STYLE)}</style></head>
<body><main><div class="brand">unshuffle ${command}</div><h1>${headline}</h1>
${body}
</main></body></html>`.markup;
}

const section = (title: string, cards: readonly Html[]): Content => cards.length > 0 && html`<h2>${title}</h2>${cards}`;

const figures = (pairs: Figures): Html =>
  html`<dl>${pairs.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;

const tiles = (pairs: Figures): Html =>
  html`<dl class="tiles">${pairs.map(([label, value]) => html`<div class="card"><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;

function toPaste({ command, sparkSql }: Fix): Content {
  const spark = sparkSql && html`<pre>${sparkSql}</pre>`;
  return command ? html`<pre>${command}</pre><details><summary>As Spark SQL</summary>${spark}</details>` : spark;
}

function findingCard(finding: Finding): Html {
  const { severity, code, message, cost, fix } = finding;
  return html`<article class="card finding ${severity}">
<header><span class="badge">${severity}</span><h3>${code}</h3><span class="soft">${placeWords(finding)}</span></header>
<p class="message">${message}</p>${figures(evidenceWords(finding))}
<p><b>Cost.</b> ${cost}</p><p><b>Fix.</b> ${fix.summary}</p>${toPaste(fix)}</article>`;
}

function tableCard(table: TableSummary, badge?: Content, advice?: Content): Html {
  return html`<article class="card"><header><h3>${table.name}</h3>${badge}<span class="soft">${sizeWords(table)}; ${layoutWords(table.layout)}</span></header>
${advice}${table.files > 1 && tableCharts(table)}</article>`;
}

/** What `unshuffle doctor --format html` writes: one page that needs no network and runs no script. */
export function diagnosisPage(diagnosis: Diagnosis): string {
  const { findings, tables } = diagnosis;
  return page('doctor', diagnosisHeadline(diagnosis), [
    section('Findings', findings.map(findingCard)),
    section(
      'Tables',
      tables.map((table) => tableCard(table)),
    ),
  ]);
}

function changes(before: Cost, after: Cost): Figures {
  const change = (show: (cost: Cost) => string): string => [...new Set([show(before), show(after)])].join(' → ');
  return [
    ['Exchanges', change((cost) => grouped(cost.exchanges))],
    ['Bytes read', change((cost) => formatBytes(cost.bytesRead))],
    ['Estimated time', change((cost) => seconds(cost.seconds))],
  ];
}

function tableAdviceCard(table: TableAdvice): Html {
  const { proposed, reasons, fix } = table;
  const badge = html`<span class="badge ${proposed && 'good'}">${proposed ? 'rewrite' : 'leave alone'}</span>`;
  return tableCard(table, badge, [
    proposed && html`<p><b>Proposed: ${layoutWords(proposed)}.</b></p>`,
    reasons.map((reason) => html`<p>${reason}</p>`),
    fix && toPaste(fix),
  ]);
}

function queryCard({ statements, sql, before, after, planBefore, planAfter }: QueryAdvice, index: number): Html {
  const plans = Object.entries({ Before: planBefore, After: planAfter }).map(
    ([title, { plan }]) => html`<figure><figcaption>${title}</figcaption>${planDiagram(plan)}</figure>`,
  );
  return html`<article class="card"><div class="soft">${statementWords(statements)}</div><pre>${sql}</pre>${figures(changes(before, after))}
<details ${index === 0 && 'open'}><summary>Plans</summary><div class="pair">${plans}</div></details></article>`;
}

/** What `unshuffle advise --format html` writes. */
export function advicePage(advice: Advice): string {
  const { before, after, paybackRuns, findings, tables, queries } = advice;
  const payback: Figures = paybackRuns === undefined ? [] : [['Pays back after', runs(paybackRuns)]];
  return page('advise', adviceHeadline(advice), [
    tiles([...changes(before, after), ...payback]),
    outcomeWords(advice).map((words) => html`<p>${words}</p>`),
    section('Left out', findings.map(findingCard)),
    section('Tables', tables.map(tableAdviceCard)),
    section('Queries', queries.map(queryCard)),
  ]);
}

function noteCard({ code, cause, fix }: Note): Html {
  return html`<article class="card finding warning"><h3>${code}</h3><p>${cause}</p><p><b>Fix.</b> ${fix}</p></article>`;
}

/** What `unshuffle explain --format html` writes. `sql` is shown above the plan. */
export function explanationPage({ plan, notes, analyzed, joinShuffles }: Explanation, sql?: string): string {
  const operators = operatorsOf(plan);
  const total = (figure: Exclude<keyof Metrics, 'executors'>, name?: string): number =>
    sumOf(operators, (one) => (!name || one.name === name ? (one.metrics?.[figure] ?? 0) : 0));
  const isPartitioned = operators.some(({ metrics }) => metrics?.partitionsSkipped !== undefined);
  const measured: Figures = [
    ['Rows', grouped(plan.metrics?.rows ?? 0)],
    ['Time in stages', duration(total('milliseconds'))],
    ['Bytes read', formatBytes(total('bytes', 'FileScan'))],
    ['Files read', grouped(total('files', 'FileScan'))],
    ['Files skipped', grouped(total('filesSkipped', 'FileScan'))],
    ...(isPartitioned ? [['Partitions skipped', grouped(total('partitionsSkipped'))] as const] : []),
  ];
  const shuffles = joinShuffles === 0 ? 'no shuffle' : counted(joinShuffles, 'shuffle');
  return page('explain', `The ${analyzed ? 'final' : 'first'} plan has ${shuffles} beneath a join.`, [
    tiles([['Shuffles in all', grouped(operators.filter(isShuffle).length)], ...(analyzed ? measured : [])]),
    section('Notes', notes.map(noteCard)),
    section('Plan', [
      html`<article class="card">${sql && html`<pre>${sql.trim()}</pre><br>`}${planDiagram(plan)}</article>`,
    ]),
  ]);
}
