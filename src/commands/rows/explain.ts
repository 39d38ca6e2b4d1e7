import { splitCondition } from '../../physical/join-keys.js';
import { type Explanation, explanationOf } from '../../plan/explanation.js';
import { conjunctsOf } from '../../plan/expression-tree.js';
import { type LogicalPlan, outputOf } from '../../plan/logical.js';
import type { Note } from '../../plan/notes.js';
import { projectTo } from '../../plan/plan-building.js';
import type { RowChange } from '../../plan/row-change.js';
import type { DataFile } from '../../plan/source.js';
import type { Table } from '../../tables/table.js';
import { byName } from '../columns.js';
import type { StatementContext } from '../context.js';
import { definitionAfter, type Prepared, withSettled } from './apply.js';
import { evaluatedOnce } from './evaluate-once.js';
import { subqueryTestIn, withTargetTypes } from './matching.js';
import { newRows, type Outline } from './rewrite.js';
import { type Survey, searches, survey } from './survey.js';
import { NumberedFiles } from './target.js';

const COMMANDS: Readonly<Record<string, string>> = {
  MERGE: 'MergeIntoCommand',
  UPDATE: 'UpdateCommand',
  DELETE: 'DeleteCommand',
  'REPLACE WHERE': 'OverwriteByExpression',
};

const SHUFFLE_NOTES: readonly Note['code'][] = [
  'NOT_BUCKETED',
  'BUCKET_KEY_TYPE_MISMATCH',
  'LAYOUT_LOST',
  'BUCKETING_UNUSED',
];

/** Whether keys from the source or a subquery will tell, once they are known, which buckets or folders to read. */
function keysPrune({ on, target, source, notMatchedBySource: [first] }: RowChange, { layout }: Table): boolean {
  if (on && first) return false;
  const joined = splitCondition(on, target, source ? outputOf(source) : []).keys.filter(({ nullSafe }) => !nullSafe);
  const sought = conjunctsOf(first?.condition).flatMap((term) => subqueryTestIn(term)?.values ?? []);
  const keys = [...joined.map(({ left }) => left), ...sought];
  const isKey = (name: string): boolean => keys.some((key) => key.kind === 'attribute' && key.name === name);
  return layout.partitionBy.some(isKey) || (layout.bucketing?.columns.every(isKey) ?? false);
}

/** For a change that its conditions let skip no file. */
function wholeTableNotes(change: RowChange, table: Table): Note[] {
  const { name, layout } = table;
  const [first] = change.notMatchedBySource;
  const note = (code: Note['code'], cause: string, fix: string): Note[] => [{ code, cause, fix, table: name }];
  if (first?.kind === 'update' && !first.condition) {
    const why = change.on ? 'every row that the source does not match is updated' : 'the UPDATE has no WHERE';
    return note(
      'WHOLE_TABLE_REWRITTEN',
      `The whole of ${name} is rewritten, because ${why}.`,
      'Add a condition that leaves out the rows which would stay the same.',
    );
  }
  if (keysPrune(change, table)) return [];
  const why =
    change.on && first
      ? 'WHEN NOT MATCHED BY SOURCE must look at every row'
      : change.on || first?.condition
        ? 'the condition rules out no partition, bucket or file'
        : 'there is no WHERE';
  const columns = [...layout.partitionBy, ...(layout.bucketing?.columns ?? []), ...layout.clusterBy];
  const fix =
    columns.length > 0
      ? `Add a condition on ${columns.join(' or ')}, if you can.`
      : "Partition, bucket or cluster the table by the condition's columns, with OPTIMIZE.";
  return note(
    'WHOLE_TABLE_READ',
    `The whole of ${name} is read, because ${why}.`,
    `Only files with a changed row are rewritten. ${fix}`,
  );
}

async function explainSettled(
  { operation, table }: Prepared,
  change: RowChange,
  analyze: boolean,
  context: StatementContext,
): Promise<Explanation> {
  const files = new NumberedFiles(table);
  const { ofSource, ofTarget } = searches(change, files);
  const candidates = new Set<DataFile>();
  for (const rows of [ofSource, ofTarget])
    for (const file of rows ? await context.filesRead(rows.plan, files) : []) candidates.add(file);
  const all = (await table.list(undefined, context.signal)).files.length;
  const mayChange = change.matched.length + change.notMatchedBySource.length > 0;
  const found: Outline & Pick<Survey, 'replaced'> = analyze
    ? await survey(change, files, context)
    : {
        replaced: mayChange ? [...candidates] : [],
        rewritten: mayChange ? [...candidates] : [],
        matched: [...candidates],
        inserted: change.notMatched.length,
        sourceRows: 0,
      };
  const rows = newRows(found, { change, files, functions: context.functions, inOnePlan: true });
  const plans: LogicalPlan[] = [
    ...(ofTarget?.file && !change.on ? [projectTo(ofTarget.plan, [ofTarget.file])] : []),
    ...rows.map((plan) => byName(plan, definitionAfter(change, table, context), context)),
  ];
  const parts: Explanation[] = [];
  for (const plan of plans) parts.push(await context.explain(plan, analyze));
  // The source is meant to be cut into the table's buckets, so that needs no note.
  const concernsTable = (note: Note): boolean => note.table === table.name || !SHUFFLE_NOTES.includes(note.code);
  const notes = [
    ...(all > 0 && candidates.size === all ? wholeTableNotes(change, table) : []),
    ...parts.flatMap((part) => part.notes).filter(concernsTable),
  ];
  const detail = `${table.name}, replaces ${analyze ? '' : 'at most '}${found.replaced.length} of ${all} files`;
  const plan = { name: COMMANDS[operation] ?? operation, detail, children: parts.map((part) => part.plan) };
  return explanationOf(plan, [...new Map(notes.map((note) => [note.cause, note])).values()], analyze);
}

/** With `analyze` it finds and computes the new rows, and then drops them. The table never changes. */
export async function explainChange(
  prepared: Prepared,
  analyze: boolean,
  context: StatementContext,
): Promise<Explanation> {
  if (analyze) return withSettled(prepared, context, (change) => explainSettled(prepared, change, true, context));
  const asStored = async (input: LogicalPlan): Promise<LogicalPlan> => ({ kind: 'shared', input, key: input });
  const change = withTargetTypes(await evaluatedOnce(prepared.change, prepared.table, asStored));
  return explainSettled(prepared, change, false, context);
}
