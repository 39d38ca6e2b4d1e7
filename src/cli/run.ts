import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { hasCode, UnshuffleError } from '../errors/error.js';
import { type Progress, Session, type SessionOptions } from '../index.js';
import { ProgressBar } from './progress.js';
import { beforeOutput } from './terminal.js';

/** The command was told to stop, which is not a failure to report. */
export class Stopped extends Error {
  readonly exitCode: number;

  constructor(exitCode: number) {
    super('Stopped.');
    this.exitCode = exitCode;
  }
}

/** Pass it to every action, so that Ctrl-C stops it and its progress shows. */
export interface Action {
  readonly signal: AbortSignal;
  readonly onProgress: (progress: Progress) => void;
}

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

/** Aborts on a signal or when nobody reads the output any more. A second Ctrl-C kills the process, as usual. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const [name, code] of Object.entries(EXIT_CODES)) process.once(name, () => controller.abort(new Stopped(code)));
  process.stdout.on('error', (error) => controller.abort(hasCode(error, 'EPIPE') ? new Stopped(0) : error));
  return controller.signal;
}

/** Says so if the warehouse is a folder that is not there, as when the command is run from the wrong place. */
export function missingWarehouse(command: Command): string | undefined {
  const { warehouse } = command.optsWithGlobals();
  if (warehouse.includes('://') || existsSync(warehouse)) return undefined;
  return `There is no warehouse at ${resolve(warehouse)}. Name yours with --warehouse.`;
}

function withWarehouseHint(error: unknown, command: Command): unknown {
  const hint = missingWarehouse(command);
  if (!hint || !(error instanceof UnshuffleError) || error.code !== 'TABLE_OR_VIEW_NOT_FOUND') return error;
  return new UnshuffleError(error.code, `${error.message}\n${hint}`, { cause: error });
}

/** Opens a session from the global options, and closes it however `work` ends. */
export async function withSession(
  command: Command,
  work: (spark: Session, action: Action) => Promise<void>,
  overrides: SessionOptions = {},
): Promise<void> {
  const { warehouse, memory, threads, conf: given, remote, force } = command.optsWithGlobals();
  const conf = force ? { ...given, 'unshuffle.publish.force': true } : given;
  if (remote !== undefined && overrides.remote === false) {
    command.error(`error: ${command.name()} runs only on this machine, so it does not take --remote`);
  }
  const signal = stopSignal();
  const bar = await ProgressBar.create();
  beforeOutput(() => bar.clear());
  const spark = await Session.open({ warehouse, memory, threads, conf, remote, ...overrides });
  try {
    await work(spark, { signal, onProgress: bar.report });
    signal.throwIfAborted();
  } catch (error) {
    if (signal.aborted) throw signal.reason;
    throw spark.isRemote ? error : withWarehouseHint(error, command);
  } finally {
    bar.clear();
    await spark.close();
  }
}
