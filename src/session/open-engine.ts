import {
  checkCount,
  checkText,
  describeValue,
  invalidArgument,
  type OptionValue,
  settingText,
} from '../dataframe/arguments.js';
import type { Engine } from '../engines/engine.js';
import { didYouMean } from '../errors/suggest.js';
import { parseBytes } from '../text/bytes.js';

export interface SessionOptions {
  /** The folder, or `s3://` prefix, that holds tables. The default is `./warehouse`. It is made on the first write. */
  readonly warehouse?: string | undefined;
  /** The memory budget: bytes, or a size such as `'512MB'`. */
  readonly memory?: number | string | undefined;
  /** The default is one a core. */
  readonly threads?: number | undefined;
  /** Settings, under Spark's keys. */
  readonly conf?: Readonly<Record<string, OptionValue>> | undefined;
  /** A Spark Connect URL such as `sc://host:15002`. The default is `SPARK_REMOTE`; `false` runs embedded even so. */
  readonly remote?: string | false | undefined;
}

const OPTION_NAMES = ['warehouse', 'memory', 'threads', 'conf', 'remote'];

function memoryBytes(memory: number | string): number {
  const bytes = typeof memory === 'string' ? parseBytes(memory) : memory;
  if (typeof bytes === 'number' && Number.isFinite(bytes) && bytes > 0) return Math.round(bytes);
  throw invalidArgument(`memory must be a size such as '512MB', or a number of bytes, not ${describeValue(memory)}.`);
}

export function remoteUrl({ remote = process.env.SPARK_REMOTE || false }: SessionOptions): string | undefined {
  return remote === false ? undefined : checkText(remote, 'remote');
}

/** Loads only the engine that the options ask for. */
export async function openEngine(options: SessionOptions): Promise<Engine> {
  if (typeof options !== 'object')
    throw invalidArgument("Session.open takes options, as in { warehouse: './warehouse' }.");
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
  if (unknown)
    throw invalidArgument(`Session.open has no option \`${unknown}\`.${didYouMean(unknown, OPTION_NAMES, 1)}`);
  const { warehouse = './warehouse', memory, threads } = options;
  const conf = Object.fromEntries(
    Object.entries(options.conf ?? {}).map(([key, value]) => [key, settingText(key, value)]),
  );
  const url = remoteUrl(options);
  if (url !== undefined) return (await import('../engines/spark/index.js')).openRemote({ url, conf });
  const embedded = {
    warehouse: checkText(warehouse, 'warehouse'),
    memory: memory === undefined ? undefined : memoryBytes(memory),
    threads: threads === undefined ? undefined : checkCount(threads, 1, 'threads'),
    conf,
  };
  return (await import('../engines/embedded/index.js')).openEmbedded(embedded);
}
