import { isDeepStrictEqual } from 'node:util';
import { type Explanation, formatExplanation, type Operator, type Row, type Session } from '../../index.js';
import { counted, duration } from '../../text/amounts.js';
import { formatBytes } from '../../text/bytes.js';
import type { Action } from '../run.js';
import { sizeText, tableDetail } from '../table-detail.js';
import { paint, print } from '../terminal.js';
import { type DemoTable, flatTables, laidOutTables, SCENES, type Scene, SPOILT_JOIN } from './scenes.js';

const RUNS = 2;
const BAR_WIDTH = 24;
const WIDTH = Math.min(process.stdout.columns || 140, 140);

interface Measurement {
  readonly rows: readonly Row[];
  readonly milliseconds: number;
  /** The plan as first made, and as it ran. */
  readonly planned: Explanation;
  readonly ran: Explanation;
}

const heading = (text: string): Promise<void> => print('', paint('bold', text));
const indented = (text: string): string[] => text.split('\n').map((line) => `   ${line}`);
const sqlLines = (query: string): string[] => indented(query).map((line) => paint('cyan', line));

function wrapped(text: string): string[] {
  return (text.match(new RegExp(`\\S.{0,${WIDTH - 5}}(?=\\s|$)`, 'g')) ?? []).flatMap(indented);
}

/** The stage that reads and joins, without those that sum up above it. */
function firstStage(operator: Operator, stage = operator): Operator {
  const [input, otherInput] = operator.children;
  const current = operator.metrics?.executors ? operator : stage;
  return input && !otherInput ? firstStage(input, current) : current;
}

/** Leaves out what would crowd the screen: all measurements but the kernel's part, and the ends of long lines. */
function brief({ name, detail, metrics, children }: Operator, depth: number): Operator {
  const executors = metrics?.executors?.filter((use) => use.name === 'kernel') ?? [];
  const room = WIDTH - name.length - 3 * depth - (executors.length > 0 ? 30 : 5);
  return {
    name,
    detail: detail.length > room ? `${detail.slice(0, room - 3)}...` : detail,
    metrics: { executors },
    children: children.map((child) => brief(child, depth + 1)),
  };
}

function planLines(explanation: Explanation): string[] {
  return indented(formatExplanation({ ...explanation, plan: brief(firstStage(explanation.plan), 0), notes: [] })).map(
    (line) =>
      line.replace(/\b\w*(Join|Exchange|FileScan|kernel)\b/, (name) =>
        paint(name === 'Exchange' ? 'yellow' : 'green', name),
      ),
  );
}

function hasJoin({ children }: Operator): boolean {
  return children.length > 1 || children.some(hasJoin);
}

function scanned({ name, metrics, children }: Operator, figure: 'files' | 'bytes'): number {
  const own = name === 'FileScan' ? (metrics?.[figure] ?? 0) : 0;
  return children.reduce((sum, child) => sum + scanned(child, figure), own);
}

async function createTables(spark: Session, tables: readonly DemoTable[], action: Action): Promise<void> {
  for (const { name, layout, query } of tables) {
    const started = performance.now();
    await spark.execute(`CREATE TABLE ${name} USING parquet ${layout} AS ${query}`, undefined, action);
    const took = duration(performance.now() - started);
    const size = sizeText(await tableDetail(spark, { given: name, isPath: false }, action));
    await print(`   ${name.padEnd(14)}${size.padEnd(38)}${paint('dim', took.padStart(7))}`);
    if (layout) await print(`${' '.repeat(17)}${paint('cyan', layout)}`);
  }
}

/** The analysed run also warms the files for the timed ones. */
async function measure(spark: Session, text: string, action: Action): Promise<Measurement> {
  const query = spark.sql(text);
  const planned = await query.explanation(action);
  const ran = await query.explanation({ ...action, analyze: true });
  let rows: Row[] = [];
  let milliseconds = Number.POSITIVE_INFINITY;
  for (let run = 0; run < RUNS; run++) {
    const started = performance.now();
    rows = await query.collect(action);
    milliseconds = Math.min(milliseconds, performance.now() - started);
  }
  return { rows, milliseconds, planned, ran };
}

function resultLine(label: string, { milliseconds, planned, ran }: Measurement, slowest: number): string {
  const bar = '█'.repeat(Math.ceil((BAR_WIDTH * milliseconds) / slowest)).padEnd(BAR_WIDTH);
  const read = `${counted(scanned(ran.plan, 'files'), 'file')} read (${formatBytes(scanned(ran.plan, 'bytes'))})`;
  const facts = hasJoin(planned.plan) ? `${read}, ${counted(planned.joinShuffles, 'join shuffle')} planned` : read;
  return `   ${label.padEnd(11)}${paint(milliseconds < slowest ? 'green' : 'dim', bar)}${duration(milliseconds).padStart(8)}  ${facts}`;
}

function verdict(speedUp: number): string {
  if (speedUp >= 1.1) return paint('green', `The same rows, ${speedUp.toFixed(1)}× as fast.`);
  return 'The same rows, and no faster at this size: a layout pays off on larger tables. Try more --rows.';
}

async function play(spark: Session, scene: Scene, action: Action): Promise<void> {
  await print(...wrapped(scene.idea), '', ...sqlLines(scene.laidOut), '');
  const laidOut = await measure(spark, scene.laidOut, action);
  await print(...planLines(laidOut.ran), '');
  const flat = await measure(spark, scene.flat, action);
  if (!isDeepStrictEqual(flat.rows, laidOut.rows))
    throw new Error('The two tables gave different rows. Please report this.');
  const slowest = Math.max(flat.milliseconds, laidOut.milliseconds);
  await print(
    resultLine('flat files', flat, slowest),
    resultLine('laid out', laidOut, slowest),
    `   ${verdict(flat.milliseconds / laidOut.milliseconds)}`,
  );
}

export async function runDemo(spark: Session, rides: number, action: Action): Promise<void> {
  // With few rows every table would be small enough to broadcast, and there would be no shuffle to save.
  spark.conf.set('spark.sql.autoBroadcastJoinThreshold', -1);
  await print(paint('bold', `A month at a cab company: ${counted(rides, 'ride')}, in a temporary folder`));
  await print(...wrapped(`Times are measured now, as the best of ${RUNS} runs. Only a hint broadcasts a table here.`));
  await heading('The data, as flat Parquet files');
  await createTables(spark, flatTables(rides), action);
  await heading('The same data, laid out once');
  await createTables(spark, laidOutTables(rides), action);
  for (const [index, scene] of SCENES.entries()) {
    await heading(`${index + 1}. ${scene.title}`);
    await play(spark, scene, action);
  }
  await heading('When a shuffle comes back, EXPLAIN says why');
  const { notes } = await spark.sql(SPOILT_JOIN).explanation(action);
  await print(
    ...sqlLines(SPOILT_JOIN),
    '',
    ...notes.slice(0, 1).flatMap(({ cause, fix }) => wrapped(`note: ${cause} ${fix}`)),
  );
  await heading('Now with your own files');
  await print(
    ...indented(
      'unshuffle write raw/rides rides --bucket-by driver_id --buckets 64\nunshuffle explain "SELECT ... FROM rides JOIN payouts USING (driver_id)"',
    ),
  );
}
