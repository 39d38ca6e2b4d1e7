import { parseBytes } from '../text/bytes.js';

export interface Definition<T> {
  readonly initial: string;
  /** What a valid value looks like, for errors. */
  readonly expects: string;
  /** Undefined for text that is not valid. */
  parse(text: string): T | undefined;
}

const flag = (initial: boolean): Definition<boolean> => ({
  initial: String(initial),
  expects: 'true or false',
  parse: (text) => (/^\s*(true|false)\s*$/i.test(text) ? /true/i.test(text) : undefined),
});

const size = (initial: string): Definition<number> => ({ initial, expects: 'a size such as 10MB', parse: parseBytes });

const number = (initial: number, least: number): Definition<number> => ({
  initial: String(initial),
  expects: `a number, at least ${least}`,
  parse: (text) => (text.trim() !== '' && Number(text) >= least ? Number(text) : undefined),
});

const count = (initial: number, least: number): Definition<number> => ({
  initial: String(initial),
  expects: `a whole number, at least ${least}`,
  parse: (text) => (/^\s*-?\d+\s*$/.test(text) && Number(text) >= least ? Number(text) : undefined),
});

const oneOf = <T extends string>(...choices: readonly [T, ...T[]]): Definition<T> => ({
  initial: choices[0],
  expects: choices.join(' or '),
  parse: (text) => choices.find((choice) => choice === text.trim().toLowerCase()),
});

const SECONDS: Readonly<Record<string, number>> = { ms: 0.001, s: 1, m: 60, min: 60, h: 3600 };

const seconds = (initial: number): Definition<number> => ({
  initial: String(initial),
  expects: 'seconds, or a time such as 500ms',
  parse: (text) => {
    const [, amount, unit = 's'] = /^\s*(-?\d+)\s*(ms|s|min|m|h)?\s*$/.exec(text) ?? [];
    return amount === undefined ? undefined : Number(amount) * (SECONDS[unit] ?? 1);
  },
});

/** Gives `UTC` for any spelling of it, `+05:30` for a fixed offset, or else a region's name. */
export function parseTimeZone(text: string): string | undefined {
  const zone = text.trim();
  if (/^(Z|UT|(Etc\/)?(UTC|GMT))$/.test(zone)) return 'UTC';
  const [, sign, hours, minutes = '00'] = /^(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?([0-5]\d))?$/.exec(zone) ?? [];
  if (hours !== undefined) {
    const length = Number(hours) * 60 + Number(minutes);
    return length > 18 * 60 ? undefined : length === 0 ? 'UTC' : `${sign}${hours.padStart(2, '0')}:${minutes}`;
  }
  try {
    new Intl.DateTimeFormat('en', { timeZone: zone });
    return zone;
  } catch {
    return undefined;
  }
}

const timeZone: Definition<string> = {
  initial: 'UTC',
  expects: 'a zone such as Asia/Kolkata or +05:30',
  parse: parseTimeZone,
};

/** The settings that we implement. */
export const DEFINITIONS = {
  'spark.sql.session.timeZone': timeZone,
  'spark.sql.shuffle.partitions': count(200, 1),
  'spark.sql.autoBroadcastJoinThreshold': size('10MB'),
  'spark.sql.maxBroadcastTableSize': size('8GB'),
  'spark.sql.broadcastTimeout': seconds(300),
  'spark.sql.join.preferSortMergeJoin': flag(true),
  'spark.sql.sources.bucketing.enabled': flag(true),
  'spark.sql.sources.bucketing.maxBuckets': count(100_000, 1),
  'spark.sql.bucketing.coalesceBucketsInJoin.enabled': flag(true),
  'spark.sql.requireAllClusterKeysForCoPartition': flag(false),
  'spark.sql.optimizer.dynamicPartitionPruning.enabled': flag(true),
  'spark.sql.adaptive.enabled': flag(true),
  'spark.sql.adaptive.coalescePartitions.enabled': flag(true),
  'spark.sql.adaptive.advisoryPartitionSizeInBytes': size('16MB'),
  'spark.sql.adaptive.skewJoin.enabled': flag(true),
  'spark.sql.adaptive.skewJoin.skewedPartitionFactor': number(5, 0),
  'spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes': size('64MB'),
  'spark.sql.sources.partitionOverwriteMode': oneOf('static', 'dynamic'),
  'spark.sql.files.maxRecordsPerFile': count(0, Number.MIN_SAFE_INTEGER),
  'spark.sql.parquet.compression.codec': oneOf('snappy', 'zstd', 'gzip', 'lz4_raw', 'uncompressed', 'none'),
  'unshuffle.write.maxFiles': count(100_000, 1),
  'unshuffle.optimize.targetFileSize': size('128MB'),
  'unshuffle.advisor.minTableSize': size('100MB'),
  'unshuffle.s3.cacheSize': size('4GB'),
  'unshuffle.remote.reconnectTimeout': seconds(20),
  'unshuffle.publish.force': flag(false),
} as const;

/** Settings that would change answers, with the one value that we implement. */
export const FIXED: Readonly<Record<string, string>> = {
  'spark.sql.ansi.enabled': 'true',
  'spark.sql.ansi.doubleQuotedIdentifiers': 'false',
  'spark.sql.ansi.enforceReservedKeywords': 'false',
  'spark.sql.ansi.relationPrecedence': 'false',
  'spark.sql.caseSensitive': 'false',
  'spark.sql.crossJoin.enabled': 'true',
  'spark.sql.decimalOperations.allowPrecisionLoss': 'true',
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
  'spark.sql.function.concatBinaryAsString': 'false',
  'spark.sql.groupByAliases': 'true',
  'spark.sql.groupByOrdinal': 'true',
  'spark.sql.lateralColumnAlias.enableImplicitResolution': 'true',
  'spark.sql.mapKeyDedupPolicy': 'exception',
  'spark.sql.orderByOrdinal': 'true',
  'spark.sql.parquet.binaryAsString': 'false',
  'spark.sql.parquet.datetimeRebaseModeInRead': 'corrected',
  'spark.sql.parquet.datetimeRebaseModeInWrite': 'corrected',
  'spark.sql.parquet.int96AsTimestamp': 'true',
  'spark.sql.parquet.int96RebaseModeInRead': 'corrected',
  'spark.sql.parquet.int96RebaseModeInWrite': 'corrected',
  'spark.sql.parser.escapedStringLiterals': 'false',
  'spark.sql.parser.quotedRegexColumnNames': 'false',
  'spark.sql.preserveCharVarcharTypeInfo': 'false',
  'spark.sql.retainGroupColumns': 'true',
  'spark.sql.sources.default': 'parquet',
  'spark.sql.sources.partitionColumnTypeInference.enabled': 'true',
  'spark.sql.storeAssignmentPolicy': 'ansi',
  'spark.sql.timestampType': 'timestamp_ltz',
  'spark.sql.legacy.timeParserPolicy': 'corrected',
};
