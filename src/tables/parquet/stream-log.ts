import { unescape as unescapeUrl } from 'node:querystring';
import * as v from 'valibot';
import { UnshuffleError } from '../../errors/error.js';
import { eachStored } from '../../storage/many.js';
import { joinPath, nameOf } from '../../storage/paths.js';
import type { Storage } from '../../storage/storage.js';

/** Where Spark's streaming sink lists the files of each batch that it has committed. A failed batch leaves others. */
export const STREAM_LOG = '_spark_metadata';

export interface StreamLog {
  /** The sink's folder. */
  readonly location: string;
  /** Of the committed files. Each holds a UUID, so unlike the log's absolute paths they outlast a move. */
  readonly names: ReadonlySet<string>;
}

const entry = v.pipe(v.string(), v.parseJson(), v.object({ path: v.string(), action: v.literal('add') }));

export async function readStreamLog(storage: Storage, location: string): Promise<StreamLog> {
  const folder = joinPath(location, STREAM_LOG);
  const batches = (await storage.namesIn(folder))
    .filter((name) => /^\d+(\.compact)?$/.test(name))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
  // A compact batch repeats all those before it.
  const needed = batches.slice(
    Math.max(
      0,
      batches.findLastIndex((name) => name.endsWith('.compact')),
    ),
  );
  const first = needed[0]?.endsWith('.compact') ? Number.parseInt(needed[0], 10) : 0;
  const names = await eachStored(needed, async (batch, index) => {
    const [version, ...lines] = new TextDecoder()
      .decode(await storage.read(joinPath(folder, batch)))
      .trim()
      .split('\n');
    const parsed = v.safeParse(v.array(entry), lines);
    if (version === 'v1' && parsed.success && Number.parseInt(batch, 10) === first + index)
      return parsed.output.map(({ path }) => unescapeUrl(nameOf(path)));
    throw new UnshuffleError(
      'LOG_DAMAGED',
      `Batch ${first + index} in ${folder} is missing or cannot be understood. Restore it, or move that folder away to read every file.`,
    );
  });
  return { location, names: new Set(names.flat()) };
}
