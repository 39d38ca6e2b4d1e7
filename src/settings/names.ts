// Every setting, option and table property that we know. Each entry point checks what it is given against this file,
// and code reads a value only by a name from it.
import {
  anyText,
  count,
  type Definition,
  flag,
  matching,
  number,
  oneOf,
  seconds,
  size,
  timeZone,
} from './definitions.js';

const overwriteMode = oneOf('static', 'dynamic');
const recordLimit = count(0, Number.MIN_SAFE_INTEGER);

/** The settings that we implement. */
export const SETTINGS = {
  'spark.sql.session.timeZone': timeZone,
  'spark.sql.cteRecursionLevelLimit': count(100, -1),
  'spark.sql.cteRecursionRowLimit': count(1_000_000, -1),
  'spark.sql.parquet.binaryAsString': flag(false),
  'spark.sql.shuffle.partitions': count(200, 1),
  'spark.sql.autoBroadcastJoinThreshold': size('10MB'),
  'spark.sql.maxBroadcastTableSize': size('8GB'),
  'spark.sql.broadcastTimeout': seconds(300),
  'spark.sql.join.preferSortMergeJoin': flag(true),
  'spark.sql.sources.bucketing.enabled': flag(true),
  'spark.sql.sources.v2.bucketing.enabled': flag(true),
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
  'spark.sql.sources.partitionOverwriteMode': overwriteMode,
  'spark.sql.files.maxRecordsPerFile': recordLimit,
  'spark.sql.parquet.compression.codec': oneOf('snappy', 'zstd', 'gzip', 'lz4_raw', 'uncompressed', 'none'),
  'unshuffle.kernel.enabled': flag(true),
  'unshuffle.kernel.minRows': count(100_000, 0),
  'unshuffle.write.maxFiles': count(100_000, 1),
  'unshuffle.optimize.targetFileSize': size('128MB'),
  'unshuffle.advisor.minTableSize': size('100MB'),
  'unshuffle.s3.singleWriter': flag(false),
  'unshuffle.s3.cacheSize': size('4GB'),
  'unshuffle.remote.reconnectTimeout': seconds(20),
  'unshuffle.publish.force': flag(false),
} as const;

/** Settings that would change answers or stored files, with the one value that we implement. */
export const FIXED_SETTINGS: Readonly<Record<string, string>> = {
  'spark.databricks.delta.dynamicPartitionOverwrite.enabled': 'true',
  'spark.databricks.delta.schema.autoMerge.enabled': 'false',
  'spark.sql.allowNamedFunctionArguments': 'true',
  'spark.sql.analyzer.allowSubqueryExpressionsInLambdasOrHigherOrderFunctions': 'false',
  'spark.sql.analyzer.failAmbiguousSelfJoin': 'true',
  'spark.sql.analyzer.preferColumnOverLcaInArrayIndex': 'true',
  'spark.sql.analyzer.scalarSubqueryAllowGroupByColumnEqualToConstant': 'true',
  'spark.sql.ansi.doubleQuotedIdentifiers': 'false',
  'spark.sql.ansi.enabled': 'true',
  'spark.sql.ansi.enforceReservedKeywords': 'false',
  'spark.sql.ansi.relationPrecedence': 'false',
  'spark.sql.caseSensitive': 'false',
  'spark.sql.charAsVarchar': 'false',
  'spark.sql.chunkBase64String.enabled': 'true',
  'spark.sql.columnNameOfCorruptRecord': '_corrupt_record',
  'spark.sql.crossJoin.enabled': 'true',
  'spark.sql.decimalOperations.allowPrecisionLoss': 'true',
  'spark.sql.defaultCatalog': 'spark_catalog',
  'spark.sql.defaultColumn.useNullsForMissingDefaultValues': 'true',
  'spark.sql.enforceTypeCoercionBeforeUnionDeduplication.enabled': 'true',
  'spark.sql.files.ignoreCorruptFiles': 'false',
  'spark.sql.files.ignoreInvalidPartitionPaths': 'false',
  'spark.sql.files.ignoreMissingFiles': 'false',
  'spark.sql.files.supportSecondOffsetFormat': 'true',
  'spark.sql.function.concatBinaryAsString': 'false',
  'spark.sql.function.eltOutputAsString': 'false',
  'spark.sql.geospatial.enabled': 'false',
  'spark.sql.groupByAliases': 'true',
  'spark.sql.groupByOrdinal': 'true',
  'spark.sql.icu.caseMappings.enabled': 'true',
  'spark.sql.json.enableExactStringParsing': 'true',
  'spark.sql.json.enablePartialResults': 'true',
  'spark.sql.jsonGenerator.ignoreNullFields': 'true',
  'spark.sql.lateralColumnAlias.enableImplicitResolution': 'true',
  'spark.sql.legacy.timeParserPolicy': 'corrected',
  'spark.sql.mapKeyDedupPolicy': 'exception',
  'spark.sql.mapZipWithUsesJavaCollections': 'true',
  'spark.sql.optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled': 'false',
  'spark.sql.optimizer.decorrelateInnerQuery.enabled': 'true',
  'spark.sql.optimizer.decorrelateJoinPredicate.enabled': 'true',
  'spark.sql.optimizer.decorrelateLimit.enabled': 'true',
  'spark.sql.optimizer.decorrelateOffset.enabled': 'true',
  'spark.sql.optimizer.decorrelatePredicateSubqueriesInJoinPredicate.enabled': 'true',
  'spark.sql.optimizer.decorrelateSetOps.enabled': 'true',
  'spark.sql.optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled': 'false',
  'spark.sql.optimizer.decorrelateSubqueryPreventConstantHoldingForCountBug.enabled': 'true',
  'spark.sql.optimizer.decorrelateUnionOrSetOpUnderLimit.enabled': 'true',
  'spark.sql.optimizer.metadataOnly': 'false',
  'spark.sql.optimizer.scalarSubqueryUseSingleJoin': 'true',
  'spark.sql.orderByOrdinal': 'true',
  'spark.sql.orderingAwareLimitOffset': 'true',
  'spark.sql.parquet.datetimeRebaseModeInRead': 'corrected',
  'spark.sql.parquet.datetimeRebaseModeInWrite': 'corrected',
  'spark.sql.parquet.fieldId.read.enabled': 'false',
  'spark.sql.parquet.inferTimestampNTZ.enabled': 'true',
  'spark.sql.parquet.int96AsTimestamp': 'true',
  'spark.sql.parquet.int96RebaseModeInRead': 'corrected',
  'spark.sql.parquet.int96RebaseModeInWrite': 'corrected',
  'spark.sql.parquet.int96TimestampConversion': 'false',
  'spark.sql.parquet.outputTimestampType': 'TIMESTAMP_MICROS',
  'spark.sql.parquet.reader.respectUnknownTypeAnnotation.enabled': 'false',
  'spark.sql.parquet.writeLegacyFormat': 'false',
  'spark.sql.parser.escapedStringLiterals': 'false',
  'spark.sql.parser.quotedRegexColumnNames': 'false',
  'spark.sql.pivotMaxValues': '10000',
  'spark.sql.preserveCharVarcharTypeInfo': 'false',
  'spark.sql.prioritizeOrdinalResolutionInSort.enabled': 'true',
  'spark.sql.readSideCharPadding': 'true',
  'spark.sql.retainGroupColumns': 'true',
  'spark.sql.runSQLOnFiles': 'true',
  'spark.sql.selfJoinAutoResolveAmbiguity': 'true',
  'spark.sql.sources.default': 'parquet',
  'spark.sql.sources.partitionColumnTypeInference.enabled': 'true',
  'spark.sql.sources.validatePartitionColumns': 'true',
  'spark.sql.stableDerivedColumnAlias.enabled': 'false',
  'spark.sql.storeAssignmentPolicy': 'ansi',
  'spark.sql.timeTravelTimestampKey': 'timestampAsOf',
  'spark.sql.timeTravelVersionKey': 'versionAsOf',
  'spark.sql.timeType.enabled': 'false',
  'spark.sql.timestampType': 'timestamp_ltz',
  'spark.sql.variable.substitute': 'false',
  'spark.sql.view.maxNestedViewDepth': '100',
};

const USE_A_CLUSTER = 'Leave it unset, or run on a Spark cluster.';

/** Settings of which we implement no value, each with the way out. A name that ends in a dot stands for all beneath it. */
export const REFUSED_SETTINGS: Readonly<Record<string, string>> = {
  'spark.sql.legacy.': USE_A_CLUSTER,
  'spark.sql.catalog.': USE_A_CLUSTER,
  'spark.sql.binaryOutputStyle': USE_A_CLUSTER,
  'spark.sql.warehouse.dir': 'Give `warehouse` to Session.open, or --warehouse to the command.',
  'spark.databricks.delta.commitInfo.userMetadata': USE_A_CLUSTER,
  'spark.databricks.delta.properties.defaults.': 'Give the property in TBLPROPERTIES.',
  'spark.databricks.delta.write.txnAppId': 'Give the write the options txnAppId and txnVersion.',
  'spark.databricks.delta.write.txnVersion': 'Give the write the options txnAppId and txnVersion.',
  'spark.hadoop.fs.defaultFS': 'Give whole paths.',
  'spark.hadoop.fs.s3a.endpoint': 'Set AWS_ENDPOINT_URL.',
  'spark.hadoop.fs.s3a.access.key': 'Set AWS_ACCESS_KEY_ID.',
  'spark.hadoop.fs.s3a.secret.key': 'Set AWS_SECRET_ACCESS_KEY.',
  'spark.hadoop.fs.s3a.session.token': 'Set AWS_SESSION_TOKEN.',
  'spark.hadoop.fs.s3a.assumed.role.': 'Set AWS_PROFILE.',
  'spark.hadoop.fs.s3a.bucket.': "Use the AWS SDK's environment variables.",
  'spark.hadoop.fs.s3a.encryption.': "Set the bucket's default encryption.",
  'spark.hadoop.fs.s3a.server-side-encryption-algorithm': "Set the bucket's default encryption.",
};

const address = matching(/^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/, 'an http or https URL, with no password or query');

/** What may follow `spark.sql.catalog.NAME.`, for an Iceberg REST catalog. */
export const CATALOG_SETTINGS = {
  type: matching(/^rest$/i, 'only rest. Read a table of any other catalog by its path'),
  uri: address,
  warehouse: anyText,
  prefix: anyText,
  token: matching(/^[!-~]+$/, 'a bearer token, with no spaces'),
  credential: matching(/\S/, 'a client id and secret, as id:secret'),
  scope: anyText,
  'oauth2-server-uri': address,
} as const;

/** Keys that are only stored, as any other is, although they resemble one above or fall beneath it. */
export const STORED_SETTINGS: readonly string[] = [
  'spark.sql.catalog.spark_catalog',
  'spark.sql.legacy.bucketedTableScan.outputOrdering',
];

/** `table` stands for every format that has a log. */
export type OptionFormat = 'table' | 'csv' | 'json' | 'text';

export interface OptionDefinition<T = unknown> {
  readonly takes: Definition<T>;
  /** The formats whose readers obey it, and those whose writers do. */
  readonly reading?: readonly OptionFormat[];
  readonly writing?: readonly OptionFormat[];
  readonly optimizing?: true;
  /** It is obeyed by `read.table()` too, where the table's own OPTIONS decide how its files are found and read. */
  readonly byName?: true;
  /** It is about one read or write, so a table's OPTIONS cannot hold it. */
  readonly once?: true;
  /** The one value that we implement. */
  readonly only?: string;
  /** Another name for the same option. */
  readonly alias?: string;
  /** What to do where it is not obeyed. */
  readonly instead?: string;
  /** Spark obeys it only where a log decides a table's files. For a plain folder it silently does not. */
  readonly needsLog?: true;
  /** A flag that Spark lacks, and would silently ignore. */
  readonly embeddedOnly?: true;
}

const TABLE = ['table'] as const;
const CSV_ONLY = ['csv'] as const;
const JSON_ONLY = ['json'] as const;
const TEXT = ['csv', 'json'] as const;
const LINES = ['csv', 'json', 'text'] as const;
const ALL = ['table', ...LINES] as const;

const FILE_FILTER = {
  takes: matching(/\S/, 'some text'),
  reading: ALL,
  once: true,
  instead: 'Give it to spark.read with the path of a folder.',
} as const;
const LEFT_TO_SPARK = { takes: anyText };

/** Options of readers, writers, OPTIONS clauses and OPTIMIZE. Case does not count in their names. */
export const OPTIONS = {
  path: { takes: anyText, reading: ALL, writing: ALL },
  compression: { takes: anyText, reading: ALL, writing: ALL },
  mergeSchema: { takes: flag(), reading: ALL, writing: TABLE, byName: true },
  overwriteSchema: { takes: flag(), writing: TABLE, once: true },
  partitionOverwriteMode: { takes: overwriteMode, writing: ALL },
  replaceWhere: { takes: anyText, writing: TABLE, needsLog: true, once: true },
  maxRecordsPerFile: { takes: recordLimit, writing: ALL, optimizing: true },
  targetFileSize: { takes: size('128MB'), optimizing: true },
  txnAppId: { takes: matching(/\S/, 'a name'), writing: TABLE, needsLog: true, once: true },
  txnVersion: { takes: count(0, 0), writing: TABLE, once: true },
  versionAsOf: { takes: anyText, needsLog: true, reading: TABLE, byName: true, once: true },
  timestampAsOf: { takes: anyText, needsLog: true, reading: TABLE, byName: true, once: true },
  pathGlobFilter: FILE_FILTER,
  modifiedBefore: FILE_FILTER,
  modifiedAfter: FILE_FILTER,
  singleFile: { takes: flag(), writing: ALL, once: true, embeddedOnly: true },

  dateFormat: { takes: anyText, reading: TEXT, writing: TEXT },
  timestampFormat: { takes: anyText, reading: TEXT, writing: TEXT },
  timestampNTZFormat: { takes: anyText, reading: TEXT, writing: TEXT },
  timeZone: { takes: timeZone, reading: TEXT, writing: TEXT },
  encoding: { takes: anyText, reading: LINES, writing: LINES, alias: 'charset' },
  charset: { takes: anyText, reading: LINES, writing: LINES },
  lineSep: { takes: anyText, reading: ['text'], writing: LINES },
  wholetext: { takes: flag(), reading: ['text'] },
  locale: { takes: anyText, reading: TEXT },
  mode: { takes: anyText, reading: TEXT },
  columnNameOfCorruptRecord: { takes: matching(/\S/, 'a name'), reading: TEXT },
  header: { takes: flag(), reading: CSV_ONLY, writing: CSV_ONLY },
  sep: { takes: anyText, reading: CSV_ONLY, writing: CSV_ONLY, alias: 'delimiter' },
  delimiter: { takes: anyText, reading: CSV_ONLY, writing: CSV_ONLY },
  quote: { takes: anyText, reading: CSV_ONLY, writing: CSV_ONLY },
  escape: { takes: anyText, reading: CSV_ONLY, writing: CSV_ONLY },
  nullValue: { takes: anyText, reading: CSV_ONLY, writing: CSV_ONLY },
  ignoreLeadingWhiteSpace: { takes: flag(), reading: CSV_ONLY, writing: CSV_ONLY },
  ignoreTrailingWhiteSpace: { takes: flag(), reading: CSV_ONLY, writing: CSV_ONLY },
  inferSchema: { takes: flag(), reading: CSV_ONLY, writing: CSV_ONLY },
  enforceSchema: { takes: flag(), reading: CSV_ONLY },
  comment: { takes: anyText, reading: CSV_ONLY },
  skipRows: { takes: count(0, 0), reading: CSV_ONLY },
  nonDataRows: { takes: anyText, reading: CSV_ONLY },
  spreadsheet: { takes: flag(), writing: CSV_ONLY, once: true, embeddedOnly: true },
  quoteAll: { takes: flag(), writing: CSV_ONLY },
  emptyValue: { takes: anyText, writing: CSV_ONLY },
  primitivesAsString: { takes: flag(), reading: JSON_ONLY },
  ignoreNullFields: { takes: flag(), writing: JSON_ONLY },

  // These ask for what we do anyway.
  multiLine: { takes: flag(), reading: TEXT, writing: TEXT },
  samplingRatio: { takes: number(1, 0), reading: TEXT },
  maxColumns: { takes: count(0, 1), reading: CSV_ONLY },
  maxCharsPerColumn: { takes: count(0, -1), reading: CSV_ONLY },
  recursiveFileLookup: { takes: flag(), reading: ALL },
  readChangeFeed: { takes: flag(), reading: TABLE, only: 'false' },
  ignoreCorruptFiles: { takes: flag(), reading: ALL, only: 'false' },
  ignoreMissingFiles: { takes: flag(), reading: ALL, only: 'false' },
  datetimeRebaseMode: { takes: anyText, reading: TABLE, only: 'corrected' },
  int96RebaseMode: { takes: anyText, reading: TABLE, only: 'corrected' },
  dataChange: { takes: flag(), writing: TABLE, only: 'true', once: true, instead: 'Rearrange files with OPTIMIZE.' },

  // Only a cluster obeys these. They are here so that each is told from a misspelling.
  basePath: { takes: anyText, instead: "Read the table's own folder, and filter its rows." },
  startingVersion: LEFT_TO_SPARK,
  startingTimestamp: LEFT_TO_SPARK,
  endingVersion: LEFT_TO_SPARK,
  endingTimestamp: LEFT_TO_SPARK,
  readChangeData: LEFT_TO_SPARK,
  userMetadata: LEFT_TO_SPARK,
  'merge-schema': LEFT_TO_SPARK,
} as const satisfies Readonly<Record<string, OptionDefinition>>;

const truth = matching(/^(true|false)$/i, 'true or false');
const duration = matching(
  /^\s*(interval)?(\s*\d+\s+(second|minute|hour|day|week)s?)+\s*$/i,
  "a time such as 'interval 30 days'",
);

/** The properties of a table format that TBLPROPERTIES can set. Each begins with the format's name. */
export const PROPERTIES = {
  'delta.appendOnly': truth,
  'delta.autoOptimize.autoCompact': truth,
  'delta.autoOptimize.optimizeWrite': truth,
  'delta.checkpointInterval': matching(/^[1-9]\d*$/, 'a whole number, at least 1'),
  'delta.columnMapping.maxColumnId': matching(/^\d+$/, 'a whole number'),
  'delta.columnMapping.mode': matching(/^(none|name|id)$/, 'none, name or id'),
  'delta.dataSkippingNumIndexedCols': matching(/^(-1|\d+)$/, 'a whole number, or -1 for all'),
  'delta.deletedFileRetentionDuration': duration,
  'delta.enableChangeDataFeed': truth,
  'delta.enableDeletionVectors': truth,
  'delta.enableExpiredLogCleanup': truth,
  'delta.enableTypeWidening': truth,
  'delta.logRetentionDuration': duration,
} as const;

/** Names that would do nothing in TBLPROPERTIES, each with the clause that was meant. */
export const MISPLACED_PROPERTIES: Readonly<Record<string, string>> = {
  partitionOverwriteMode: 'OPTIONS (partitionOverwriteMode ...)',
  maxRecordsPerFile: 'OPTIONS (maxRecordsPerFile ...)',
  mergeSchema: 'OPTIONS (mergeSchema ...)',
  compression: 'OPTIONS (compression ...)',
  'parquet.compression': 'OPTIONS (compression ...)',
  'skip.header.line.count': 'OPTIONS (header true)',
  location: 'LOCATION',
  provider: 'USING',
  external: 'LOCATION',
};
