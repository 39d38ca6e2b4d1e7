import { readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type CompleterResult, createInterface, type Interface } from 'node:readline';
import type { Session } from '../index.js';
import { isCompleteScript, splitStatements } from '../sql/index.js';
import { counted, duration } from '../text/amounts.js';
import { Completer } from './completion.js';
import type { Action } from './run.js';
import { runStatement, type ScriptFlags } from './script.js';
import { remark, reportError } from './terminal.js';

const PROMPT = 'unshuffle> ';
const CONTINUATION = '        -> ';
const HISTORY_SIZE = 1000;

/** Reads statements from a terminal. Ctrl-C cancels the one that is running or being typed, and keeps the session. */
class Shell {
  readonly #spark: Session;
  readonly #flags: ScriptFlags;
  readonly #action: Action;
  readonly #input: Interface;
  readonly #completer: Completer;
  #typed = '';
  #running: AbortController | undefined;
  #isClosed = false;

  constructor(spark: Session, flags: ScriptFlags, action: Action, input: Interface) {
    this.#spark = spark;
    this.#flags = flags;
    this.#action = action;
    this.#input = input;
    this.#completer = new Completer(spark);
    input.on('SIGINT', () => this.#interrupt());
    input.on('close', () => {
      this.#isClosed = true;
    });
    action.signal.addEventListener('abort', () => this.#running?.abort());
  }

  async run(): Promise<void> {
    this.#prompt();
    for await (const line of this.#input) {
      if (this.#typed === '' && /^\s*(exit|quit)\s*;?\s*$/i.test(line)) return;
      this.#typed += `${line}\n`;
      if (isCompleteScript(this.#typed)) await this.#runTyped();
      this.#prompt();
    }
  }

  /** `line` ends at the cursor. */
  async complete(line: string): Promise<CompleterResult> {
    if (this.#running) return [[], ''];
    return this.#completer.complete(this.#typed + line, this.#input.line.slice(line.length));
  }

  #prompt(): void {
    this.#input.setPrompt(this.#typed === '' ? PROMPT : CONTINUATION);
    if (!this.#isClosed) this.#input.prompt();
  }

  #interrupt(): void {
    if (this.#running) {
      this.#running.abort();
      return;
    }
    this.#typed = '';
    this.#input.write(null, { ctrl: true, name: 'e' });
    this.#input.write(null, { ctrl: true, name: 'u' });
    remark('^C');
    this.#prompt();
  }

  async #runTyped(): Promise<void> {
    const statements = splitStatements(this.#typed);
    this.#typed = '';
    this.#running = new AbortController();
    const { signal } = this.#running;
    try {
      for (const statement of statements) {
        const started = performance.now();
        const rows = await runStatement(this.#spark, statement, this.#flags, { ...this.#action, signal });
        remark(`${rows === undefined ? 'Done' : counted(rows, 'row')} in ${duration(performance.now() - started)}`);
      }
    } catch (error) {
      if (signal.aborted) remark('Cancelled.');
      else reportError(error);
    } finally {
      this.#running = undefined;
      this.#completer.forgetNames();
    }
  }
}

export async function runShell(spark: Session, flags: ScriptFlags, action: Action): Promise<void> {
  const historyFile = process.env.UNSHUFFLE_HISTORY ?? join(homedir(), '.unshuffle_history');
  const saved = await readFile(historyFile, 'utf8').catch(() => '');
  let history = saved.split('\n').filter(Boolean).reverse();
  const { stdin, stderr } = process;
  remark('End a statement with a semicolon. Tab completes a name; Ctrl-C cancels; Ctrl-D or `exit` leaves.');
  const input: Interface = createInterface({
    input: stdin,
    output: stderr,
    history,
    historySize: HISTORY_SIZE,
    completer: (line: string, done: (error: Error | null, result?: CompleterResult) => void) =>
      void shell.complete(line).then((result) => done(null, result), done),
    signal: action.signal,
  });
  input.on('history', (lines) => {
    history = lines;
  });
  const shell = new Shell(spark, flags, action, input);
  try {
    await shell.run();
  } finally {
    input.close();
    await writeFile(historyFile, `${history.toReversed().join('\n')}\n`, { mode: 0o600 }).catch((error) =>
      remark(`The history was not saved: ${error.message}`),
    );
  }
}
