import { formatBytes } from '../text/bytes.js';
import { escapeControls } from '../text/control-characters.js';
import type { ExecutorUse, Explanation, Metrics, Operator } from './explanation.js';
import type { Note } from './notes.js';

function formatExecutor({ name, tasks, reason }: ExecutorUse, isAlone: boolean): string {
  const count = isAlone ? '' : ` for ${tasks} ${tasks === 1 ? 'task' : 'tasks'}`;
  return `executor: ${name}${count}${reason ? ` because ${escapeControls(reason)}` : ''}`;
}

export function formatMetrics({
  rows,
  files,
  filesSkipped,
  partitions,
  partitionsSkipped,
  bytes,
  tasks,
  milliseconds,
  executors = [],
}: Metrics): string {
  return [
    rows !== undefined && `rows: ${rows}`,
    files !== undefined && `files read: ${files}`,
    filesSkipped !== undefined && `files skipped: ${filesSkipped}`,
    partitions !== undefined && `partitions read: ${partitions}`,
    partitionsSkipped !== undefined && `partitions skipped: ${partitionsSkipped}`,
    bytes !== undefined && `bytes: ${formatBytes(bytes)}`,
    tasks !== undefined && `tasks: ${tasks}`,
    milliseconds !== undefined && `time: ${Math.round(milliseconds)} ms`,
    ...executors.map((use) => formatExecutor(use, executors.length === 1)),
  ]
    .filter(Boolean)
    .join(', ');
}

function treeLines(
  { name, detail, duckdb, metrics, reasons, children }: Operator,
  lead: string,
  indent: string,
): string[] {
  const measured = metrics && formatMetrics(metrics);
  const line = [
    name,
    escapeControls(detail),
    duckdb && `[DuckDB: ${duckdb.join(', ')}]`,
    measured && `(${measured})`,
    reasons && `-- ${reasons.join('; ')}`,
  ]
    .filter(Boolean)
    .join(' ');
  return [
    lead + line,
    ...children.flatMap((child, i) =>
      i < children.length - 1
        ? treeLines(child, `${indent}:- `, `${indent}:  `)
        : treeLines(child, `${indent}+- `, `${indent}   `),
    ),
  ];
}

function formatNote({ code, cause, fix }: Note): string {
  return `note: ${escapeControls(cause)} [${code}]\n      ${escapeControls(fix)}`;
}

/** The text that EXPLAIN prints: one operator a line, then the notes. */
export function formatExplanation({ plan, notes }: Explanation): string {
  const tree = treeLines(plan, '', '').join('\n');
  return notes.length === 0 ? tree : `${tree}\n\n${notes.map(formatNote).join('\n')}`;
}
