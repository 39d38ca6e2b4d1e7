import { nameOf, scansOf } from '../../physical/lineage.js';
import { notesOn } from '../../physical/notes.js';
import { type Join, joinsOf, type Physical } from '../../physical/plan.js';
import type { Note } from '../../plan/notes.js';
import { nameSql } from '../../sql/index.js';
import { tokenize } from '../../sql/tokens.js';
import { formatBytes, MB } from '../../text/bytes.js';
import { findField } from '../../values/types.js';
import type { Study } from '../study.js';
import type { Finding, Fix } from '../types.js';
import { AS_IT_IS, type WorkloadQuery } from '../workload.js';

/** Every executor holds a copy, so past this a broadcast costs more than the shuffle that it saves. */
const LARGE_BROADCAST = 1024 * MB;

/** With several hints it is not certain which is at fault, so the query is rewritten only if it has one. */
function removeHint(summary: string, { sql }: WorkloadQuery): Fix {
  const [hint, ...others] = sql.match(/\/\*\+.*?\*\/\s*/gs) ?? [];
  if (!hint || others.length > 0 || !/^\/\*\+\s*\w+\s*(\([^(),]*\))?\s*\*\//.test(hint)) return { summary };
  return { summary: `${summary} Without the hint, the query is:`, sparkSql: sql.replace(hint, '') };
}

function largeBroadcast(join: Join, query: WorkloadQuery, { sandbox }: Study): Finding[] {
  const side = join.hinted && join.build ? join[join.build] : undefined;
  if (side?.kind !== 'broadcast') return [];
  const limitBytes = Math.min(
    LARGE_BROADCAST,
    query.prepared.settings.value('spark.sql.maxBroadcastTableSize'),
    Math.floor(sandbox.environment.database.memory / 4),
  );
  const bytes = Math.round(side.estimate.bytes);
  if (bytes <= limitBytes) return [];
  return [
    {
      code: 'BROADCAST_TOO_LARGE',
      severity: 'warning',
      table: nameOf(side),
      message: `A hint broadcasts ${nameOf(side)}, which is about ${formatBytes(bytes)} in memory. The limit is ${formatBytes(limitBytes)}.`,
      evidence: { bytes, limitBytes, rows: Math.round(side.estimate.rows) },
      cost: 'unshuffle gives the broadcast up and changes strategy. Spark copies it to every executor, and may run out of memory.',
      fix: removeHint('Remove the hint, or filter that side first.', query),
    },
  ];
}

function ignoredHint({ code, cause, fix, table }: Note, query: WorkloadQuery, joinShuffles: number): Finding {
  return {
    code,
    severity: 'warning',
    table,
    message: cause,
    evidence: { joinShuffles },
    cost: 'The query runs as if the hint were not there, and Spark says so only in its log.',
    fix: removeHint(fix, query),
  };
}

/** Columns of the same name on both sides are the likeliest keys. */
function likelyCondition({ left, right }: Join): string | undefined {
  const sources = (plan: Physical) => scansOf(plan).map((scan) => scan.origin.source);
  const [[a], [b]] = [sources(left), sources(right)];
  const shared = a && b && a.schema.find(({ name }) => findField(b.schema, name));
  const column = shared && nameSql(shared.name);
  return column && [a, b].every(({ name }) => /^[\w.]+$/.test(name)) && a.name !== b.name
    ? `${a.name}.${column} = ${b.name}.${column}`
    : undefined;
}

function everyPair(join: Join, { prepared, sql }: WorkloadQuery): Finding[] {
  const isMeant = [...tokenize(sql)].some(({ key }) => key === 'CROSS');
  const sides = `of ${nameOf(join.left)} and ${nameOf(join.right)} has`;
  const note = notesOn(join, prepared.settings).find(
    ({ code, cause }) =>
      (code === 'LARGE_NON_EQUI_JOIN' || (code === 'CARTESIAN_JOIN' && !isMeant)) && cause.includes(sides),
  );
  if (!note) return [];
  const [leftRows, rightRows] = [Math.round(join.left.estimate.rows), Math.round(join.right.estimate.rows)];
  const condition = note.code === 'CARTESIAN_JOIN' ? likelyCondition(join) : undefined;
  const summary =
    note.code === 'CARTESIAN_JOIN' ? 'Write CROSS JOIN if every pair is meant, or add a condition.' : note.fix;
  return [
    {
      code: note.code,
      severity: 'warning',
      message: note.cause,
      evidence: { leftRows, rightRows, pairs: leftRows * rightRows },
      cost: 'The work grows with the product of the two sides.',
      fix: condition ? { summary: `${summary} The likeliest is:`, sparkSql: condition } : { summary },
    },
  ];
}

/** Hints that misfire, and joins that compare every pair of rows. */
export async function strategyFindings(query: WorkloadQuery, study: Study): Promise<Finding[]> {
  const joins = query.plans.flatMap(joinsOf);
  const { notes, joinShuffles } = await query.prepared.explain(AS_IT_IS, false);
  return [
    ...notes.filter(({ code }) => code === 'HINT_IGNORED').map((note) => ignoredHint(note, query, joinShuffles)),
    ...joins.flatMap((join) => [...largeBroadcast(join, query, study), ...everyPair(join, query)]),
  ];
}
