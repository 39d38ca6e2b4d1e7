export type NoteCode =
  // Why a join's input is shuffled.
  | 'NOT_BUCKETED'
  | 'BUCKETED_ON_OTHER_COLUMNS'
  | 'JOIN_ON_SOME_BUCKET_COLUMNS'
  | 'BUCKET_COUNT_MISMATCH'
  | 'BUCKET_FUNCTION_MISMATCH'
  | 'BUCKET_KEY_TYPE_MISMATCH'
  | 'BUCKET_KEY_ORDER_MISMATCH'
  | 'JOIN_KEY_IS_EXPRESSION'
  | 'EXTRA_JOIN_KEYS'
  | 'BUCKETING_DISABLED'
  | 'LAYOUT_LOST'
  // What else the plan leaves on the table.
  | 'BUCKETING_UNUSED'
  | 'PARTITIONS_NOT_PRUNED'
  | 'HINT_IGNORED'
  | 'LARGE_NON_EQUI_JOIN'
  | 'CARTESIAN_JOIN'
  | 'WHOLE_TABLE_READ'
  | 'WHOLE_TABLE_REWRITTEN'
  // What changed while the query ran.
  | 'BROADCAST_ABANDONED'
  | 'BROADCAST_AFTER_MEASURING'
  | 'SKEW_SPLIT'
  // What a table's files revealed.
  | 'BUCKETING_BROKEN'
  | 'FILE_MISSING'
  | 'SUBFOLDER_SKIPPED'
  | 'MALFORMED_ROWS_DROPPED'
  | 'LOG_DAMAGED';

/** Something worth knowing about a plan, in plain words: its cause and what to do about it. */
export interface Note {
  readonly code: NoteCode;
  readonly cause: string;
  readonly fix: string;
  /** The table concerned, by name or path, and its columns, when the note is about one. */
  readonly table?: string | undefined;
  readonly columns?: readonly string[] | undefined;
}
