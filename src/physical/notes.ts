import type { JoinHint } from '../plan/logical.js';
import type { Note } from '../plan/notes.js';
import type { Settings } from '../settings/settings.js';
import { expressionText } from './expression-text.js';
import { canHash, canReplicate, hintOn } from './join-selection.js';
import { nameOf, originOf, scansOf } from './lineage.js';
import { hashOf } from './partitioning.js';
import {
  childrenOf,
  type FileScan,
  isShuffled,
  type Join,
  nodesOf,
  otherSide,
  type Physical,
  SIDES,
  type Side,
} from './plan.js';
import { partitionFiltersOf } from './pruning/partition-filters.js';
import { isRowWise, runtimeFilters } from './runtime-filters.js';
import { joinName, shuffleNote } from './shuffle-notes.js';

/** Pairs of rows past which comparing every pair takes seconds. */
const MANY_PAIRS = 1e8;

const STRATEGY_OF: Readonly<Record<JoinHint, RegExp>> = {
  broadcast: /^Broadcast/,
  merge: /^SortMerge/,
  shuffle_hash: /^ShuffledHash/,
  shuffle_replicate_nl: /^Cartesian/,
};

function whyIgnored(join: Join, side: Side, hint: JoinHint): readonly [because: string, fix: string] {
  const { type, nullAware } = join.origin;
  if (nullAware || join.strategy === 'LateralJoin') {
    return [
      `${nullAware ? 'NOT IN' : 'a lateral join'} has only one way to run`,
      'Remove the hint, or write a plain join.',
    ];
  }
  if (join.keys.length === 0 && (hint === 'merge' || hint === 'shuffle_hash')) {
    return ['the join has no equality between its sides', 'Add one, or remove the hint.'];
  }
  if (hint === 'shuffle_replicate_nl' && type !== 'inner')
    return [`it suits only inner joins, not ${joinName(type)}`, 'Remove the hint.'];
  if (
    (hint === 'broadcast' && join.keys.length > 0 && !canReplicate(type, side)) ||
    (hint === 'shuffle_hash' && !canHash(type, side))
  ) {
    const fix =
      type === 'full'
        ? 'Bucket both sides by the key instead.'
        : `Hint the ${otherSide(side)} side instead, if it is small.`;
    return [
      `${joinName(type)} cannot ${hint === 'broadcast' ? 'broadcast' : 'build from'} its ${side} side, ${type === 'semi' ? 'whose rows must each come out once' : 'whose unmatched rows matter'}`,
      fix,
    ];
  }
  const rival = hintOn(join.origin, otherSide(side));
  const because =
    rival === hint
      ? 'both sides have it, and only one can be built from'
      : `the ${rival?.toUpperCase()} hint on the other side comes first`;
  return [because, 'Keep one hint for each join.'];
}

function hintNotes(join: Join): Note[] {
  return SIDES.flatMap((side): Note[] => {
    const hint = hintOn(join.origin, side);
    if (!hint || (STRATEGY_OF[hint].test(join.strategy) && (join.build ?? side) === side)) return [];
    // A broadcast that was tried and given up has its own note.
    const isOutranked = join.hinted && hintOn(join.origin, otherSide(side)) === 'broadcast';
    if (hint === 'broadcast' && !isOutranked && (join.keys.length === 0 || canReplicate(join.origin.type, side)))
      return [];
    const [because, fix] = whyIgnored(join, side, hint);
    const table = nameOf(join[side]);
    return [
      {
        code: 'HINT_IGNORED',
        cause: `The ${hint.toUpperCase()} hint on ${table} is ignored because ${because}.`,
        fix,
        table,
      },
    ];
  });
}

function pairingNotes({ keys, residual, left, right, strategy }: Join): Note[] {
  const pairs = left.estimate.rows * right.estimate.rows;
  if (keys.length > 0 || strategy === 'LateralJoin' || Math.min(left.estimate.rows, right.estimate.rows) <= 1)
    return [];
  const sides = `${nameOf(left)} and ${nameOf(right)}`;
  const count = `about ${Number(pairs.toPrecision(2)).toLocaleString('en')} pairs of rows`;
  if (residual.length === 0) {
    return [
      {
        code: 'CARTESIAN_JOIN',
        cause: `The join of ${sides} has no condition, so it gives ${count}.`,
        fix: 'Add a condition, unless every pair is meant.',
      },
    ];
  }
  if (pairs < MANY_PAIRS) return [];
  return [
    {
      code: 'LARGE_NON_EQUI_JOIN',
      cause: `The join of ${sides} has no equality between its sides, so it may compare ${count}.`,
      fix: 'Add an equality, even a coarse one such as the same day, or split an OR into a UNION.',
    },
  ];
}

/** A shuffle that no join asked for is worth a note if it lies beneath a join, or leaves a table's buckets unused. */
function groupingNotes(plan: Physical, beneathJoin: boolean): Note[] {
  const purpose = plan.kind === 'aggregate' ? 'grouping' : plan.kind === 'window' ? 'window' : 'repartition';
  return childrenOf(plan).flatMap((child): Note[] => {
    const hash = hashOf(child.partitioning);
    if (child.kind !== 'exchange' || !hash) return [];
    const { input } = child;
    const columns = hash.keys.flat().map((key) => originOf(input, key)?.column ?? expressionText(key));
    const table = nameOf(input);
    const bucketing =
      purpose !== 'repartition' && isRowWise(input) ? scansOf(input)[0]?.origin.source.layout.bucketing : undefined;
    const shuffled = `${table} is shuffled for a ${purpose} by ${columns.join(', ')}`;
    const fix =
      purpose === 'repartition'
        ? 'Remove the repartition unless a write needs it.'
        : 'That is cheap when there are few groups. If there are many, and this runs often, bucket by these columns.';
    if (bucketing) {
      return [
        {
          code: 'BUCKETING_UNUSED',
          cause: `${shuffled}, which its buckets by ${bucketing.columns.join(', ')} do not serve.`,
          fix,
          table,
          columns,
        },
      ];
    }
    return beneathJoin
      ? [
          {
            code: 'NOT_BUCKETED',
            cause: `${shuffled} beneath a join, as it is not bucketed that way.`,
            fix,
            table,
            columns,
          },
        ]
      : [];
  });
}

function unprunedNotes(scan: FileScan, prunedAtRunTime: boolean): Note[] {
  const { name, layout } = scan.origin.source;
  const isPruned = prunedAtRunTime || partitionFiltersOf(scan).length > 0;
  if (layout.partitionBy.length === 0 || isPruned || scan.listed.length < 2) return [];
  const columns = layout.partitionBy.join(' or ');
  const skipped = scan.listed.length - scan.files.length;
  const cause = `Every partition of ${name} is ${skipped > 0 ? 'listed' : 'read'} because no filter is on ${columns} alone.`;
  const bounds =
    skipped > 0 && !scan.buckets
      ? ` Min/max statistics skip ${skipped} files here, but Spark would open them all.`
      : '';
  return [
    {
      code: 'PARTITIONS_NOT_PRUNED',
      cause: cause + bounds,
      fix: `Filter on ${columns} if you need only some of them.`,
      table: name,
      columns: layout.partitionBy,
    },
  ];
}

/** Everything in a plan that a user could improve. */
export function notesOn(plan: Physical, settings: Settings): Note[] {
  const nodes = nodesOf(plan);
  const joins = nodes.filter((node) => node.kind === 'join');
  const beneathJoins = new Set(joins.flatMap(nodesOf));
  const pruned = joins
    .flatMap((join) => runtimeFilters(join, settings))
    .filter((filter) => filter.prunes === 'partitions');
  return nodes.flatMap((node) => {
    if (node.kind === 'scan')
      return unprunedNotes(
        node,
        pruned.some(({ scan }) => scan === node),
      );
    if (node.kind !== 'join') return groupingNotes(node, beneathJoins.has(node));
    const shuffled = SIDES.filter((side) => isShuffled(node[side]) && node.keys.length > 0);
    return [...shuffled.map((side) => shuffleNote(node, side, settings)), ...hintNotes(node), ...pairingNotes(node)];
  });
}
