import * as v from 'valibot';
import { UnshuffleError } from '../../errors/error.js';
import { parseExactJson } from '../../text/exact-json.js';

/** Unlike `v.record`, it keeps a key named `constructor`, which a column may be. */
const textMap = <T extends string | null>() =>
  v.custom<Readonly<Record<string, T>>>((input) => typeof input === 'object' && input !== null);

const DeletionVector = v.object({
  storageType: v.picklist(['u', 'i', 'p']),
  pathOrInlineDv: v.string(),
  offset: v.nullish(v.number()),
  sizeInBytes: v.number(),
  cardinality: v.number(),
});

const Add = v.object({
  path: v.string(),
  partitionValues: v.nullish(textMap<string | null>(), {}),
  size: v.number(),
  modificationTime: v.nullish(v.number(), 0),
  dataChange: v.nullish(v.boolean(), true),
  stats: v.nullish(v.string()),
  tags: v.nullish(textMap<string>()),
  deletionVector: v.nullish(DeletionVector),
  clusteringProvider: v.nullish(v.string()),
});

const Remove = v.object({
  path: v.string(),
  deletionTimestamp: v.nullish(v.number(), 0),
  dataChange: v.nullish(v.boolean(), true),
  extendedFileMetadata: v.nullish(v.boolean()),
  partitionValues: v.nullish(textMap<string | null>()),
  size: v.nullish(v.number()),
  deletionVector: v.nullish(DeletionVector),
});

const Metadata = v.object({
  id: v.string(),
  name: v.nullish(v.string()),
  description: v.nullish(v.string()),
  format: v.object({ provider: v.literal('parquet'), options: v.nullish(textMap<string>(), {}) }),
  /** A table's first commit may leave it out. */
  schemaString: v.nullish(v.string(), '{"type":"struct","fields":[]}'),
  partitionColumns: v.nullish(v.array(v.string()), []),
  createdTime: v.nullish(v.number()),
  configuration: v.nullish(textMap<string>(), {}),
});

const Protocol = v.object({
  minReaderVersion: v.number(),
  minWriterVersion: v.number(),
  readerFeatures: v.nullish(v.array(v.string())),
  writerFeatures: v.nullish(v.array(v.string())),
});

const Domain = v.object({ domain: v.string(), configuration: v.string(), removed: v.nullish(v.boolean(), false) });

/** The protocol lets a writer put any JSON here. */
const CommitInfo = v.fallback(
  v.nullish(
    v.looseObject({
      operation: v.fallback(v.optional(v.string()), undefined),
      inCommitTimestamp: v.fallback(v.optional(v.number()), undefined),
    }),
  ),
  undefined,
);

const Action = v.object({
  add: v.nullish(Add),
  remove: v.nullish(Remove),
  /** A change data file. No version's rows depend on it. */
  cdc: v.nullish(v.pick(Add, ['path', 'partitionValues', 'size', 'dataChange'])),
  metaData: v.nullish(Metadata),
  protocol: v.nullish(Protocol),
  domainMetadata: v.nullish(Domain),
  /** A streaming writer's progress. Its numbers are kept as text, since they may not fit a double. */
  txn: v.nullish(v.looseObject({ appId: v.string() })),
  sidecar: v.nullish(v.object({ path: v.string() })),
  commitInfo: CommitInfo,
});

export type DeletionVector = v.InferOutput<typeof DeletionVector>;
export type Add = v.InferOutput<typeof Add>;
export type Remove = v.InferOutput<typeof Remove>;
export type Metadata = v.InferOutput<typeof Metadata>;
export type Protocol = v.InferOutput<typeof Protocol>;
export type Domain = v.InferOutput<typeof Domain>;
export type Action = Partial<v.InferOutput<typeof Action>>;

const NEWLINE = 10;

export function damaged(path: string, fault: string, cause?: unknown): UnshuffleError {
  return new UnshuffleError(
    'DELTA_LOG_DAMAGED',
    `The Delta table cannot be read, as ${path} is damaged: ${fault}. Put it back from a backup.`,
    { cause },
  );
}

/** One line of a commit or row of a checkpoint. Actions and fields that we do not know are left out. */
export function parseAction(line: string, path: string): Action {
  try {
    const json = JSON.parse(line);
    return v.parse(Action, json.txn ? parseExactJson(line) : json);
  } catch (error) {
    throw damaged(path, (error as Error).message, error);
  }
}

export function parseActions(content: Uint8Array, path: string): Action[] {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const actions: Action[] = [];
  // Line by line, since a large commit does not fit in one string.
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    const line = bytes.toString('utf8', start, end);
    if (line.trim() !== '') actions.push(parseAction(line, path));
    start = end;
  }
  if (actions.length === 0) throw damaged(path, 'it is empty');
  return actions;
}

export function formatActions(actions: readonly Action[]): Buffer {
  return Buffer.concat(actions.map((action) => Buffer.from(`${JSON.stringify(action)}\n`)));
}

export function removal({ path, partitionValues, size, deletionVector }: Add, dataChange: boolean): Action {
  const deletionTimestamp = Date.now();
  return {
    remove: { path, deletionTimestamp, dataChange, extendedFileMetadata: true, partitionValues, size, deletionVector },
  };
}
