import type { Advice, Cost, Diagnosis, Finding, Fix, TableAdvice } from '../advisor/types.js';
import { formatBytes } from '../text/bytes.js';
import { escapeControls } from '../text/control-characters.js';
import {
  adviceHeadline,
  diagnosisHeadline,
  layoutWords,
  outcomeWords,
  placeWords,
  seconds,
  sizeWords,
  statementWords,
} from './words.js';

const LABEL_WIDTH = 7;
const SQL_SHOWN = 100;

/** Every line after the first is indented too, so that a line break in a name cannot pass for part of the report. */
function labelled(label: string, text: string | undefined): string[] {
  return text?.split('\n').map((line, index) => `  ${(index === 0 ? label : '').padEnd(LABEL_WIDTH)}${line}`) ?? [];
}

const pasteLines = ({ command, sparkSql }: Fix): string[] => [
  ...labelled('run', command),
  ...labelled(command ? 'Spark' : '', sparkSql),
];

function findingLines(finding: Finding): string[] {
  const { severity, code, message, cost, fix } = finding;
  return [
    `${severity}: ${code} (${placeWords(finding)})`,
    ...message.split('\n').map((line) => `  ${line}`),
    ...labelled('cost', cost),
    ...labelled('fix', fix.summary),
    ...pasteLines(fix),
    '',
  ];
}

const joined = (lines: readonly string[]): string => lines.map(escapeControls).join('\n');

/** The text that `unshuffle doctor` prints. */
export function formatDiagnosis(diagnosis: Diagnosis): string {
  return joined([...diagnosis.findings.flatMap(findingLines), diagnosisHeadline(diagnosis)]);
}

function tableLines(table: TableAdvice): string[] {
  const { name, layout, proposed, reasons, fix } = table;
  return [
    `${name}: ${proposed ? layoutWords(proposed) : 'leave it alone'}`,
    ...labelled('now', `${layoutWords(layout)}; ${sizeWords(table)}`),
    ...labelled('why', reasons.join('\n')),
    ...(fix ? pasteLines(fix) : []),
    '',
  ];
}

function changeLine(before: Cost, after: Cost): string {
  const change = (show: (cost: Cost) => string): string => [...new Set([show(before), show(after)])].join(' -> ');
  const time = change((cost) => seconds(cost.seconds));
  return `  exchanges ${change((cost) => String(cost.exchanges))}, read ${change((cost) => formatBytes(cost.bytesRead))}, estimated time ${time}`;
}

/** The text that `unshuffle advise` prints. */
export function formatAdvice(advice: Advice): string {
  const queryLines = advice.queries.flatMap(({ statements, sql, before, after }) => {
    const text = sql.replace(/\s+/g, ' ');
    const shown = text.length > SQL_SHOWN ? `${text.slice(0, SQL_SHOWN)}...` : text;
    return [`${statementWords(statements)}: ${shown}`, changeLine(before, after)];
  });
  return joined([
    ...advice.findings.flatMap(findingLines),
    ...advice.tables.flatMap(tableLines),
    ...queryLines,
    'the whole workload',
    changeLine(advice.before, advice.after),
    '',
    adviceHeadline(advice),
    ...outcomeWords(advice),
  ]);
}
