import { UnshuffleError } from '../../../errors/error.js';
import { type Explanation, explanationOf, type Operator } from '../../../plan/explanation.js';
import type { Note } from '../../../plan/notes.js';
import type { Query } from '../../../plan/syntax/query.js';
import type { Settings } from '../../../settings/settings.js';
import { type CatalogTable, describeTable } from '../catalog.js';
import type { Action, Cluster } from '../cluster.js';
import type { MeasuredOperator, Message } from '../connect/messages.js';
import { type JoinSide, joinSides } from './join-sides.js';
import { finalPlan } from './measured.js';
import { type KnownSide, shuffleNote } from './notes.js';
import { parsePlan, tidy } from './plan-text.js';

type Options = Action & { readonly analyze: boolean; readonly settings: Settings };

/** Spark measures a query only when its rows are fetched, so they are, and dropped unread. */
async function measure(cluster: Cluster, plan: Message, first: Operator, action: Action): Promise<Operator> {
  let measured: readonly MeasuredOperator[] = [];
  for await (const response of cluster.execute(plan, action)) measured = response.measured?.operators ?? measured;
  const final = finalPlan(measured, first);
  if (!final) throw new UnshuffleError('REMOTE_FAILURE', 'The server measured nothing. Explain without analyzing.');
  return final;
}

async function notesOn(cluster: Cluster, plan: Operator, options: Options): Promise<Note[]> {
  const tables = new Map<string, CatalogTable | undefined>([['', undefined]]);
  const known = async (side: JoinSide): Promise<KnownSide> => {
    const name = side.scan?.table ?? '';
    if (!tables.has(name)) tables.set(name, await describeTable(cluster, name.split('.'), options));
    return { ...side, table: tables.get(name) };
  };
  const notes = new Map<string, Note>();
  for (const sides of joinSides(plan).filter((pair) => pair.some(({ shuffled }) => shuffled))) {
    const [left, right] = [await known(sides[0]), await known(sides[1])];
    for (const [side, other] of [
      [left, right],
      [right, left],
    ] as const) {
      const note = side.shuffled && shuffleNote(side, other, options.settings);
      if (note) notes.set(note.cause, note);
    }
  }
  return [...notes.values()];
}

export async function explainOnCluster(cluster: Cluster, query: Query, options: Options): Promise<Explanation> {
  const plan = { relation: await cluster.relation(query, options) };
  const { explain } = await cluster.analyze({ explain: { plan, mode: 'simple' } }, options);
  const first = parsePlan(explain?.text ?? '');
  const shown = options.analyze ? await measure(cluster, plan, first, { ...options, onlyReads: true }) : first;
  return explanationOf(tidy(shown), await notesOn(cluster, first, options), options.analyze);
}
