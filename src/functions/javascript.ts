import { type Context, createContext, runInContext } from 'node:vm';
import {
  BLOB,
  type DuckDBBlobValue,
  type DuckDBConnection,
  type DuckDBDataChunk,
  DuckDBScalarFunction,
  type DuckDBScalarMainFunction,
  type DuckDBVector,
  VARCHAR,
} from '@duckdb/node-api';
import { quoteText } from '../duckdb/sql-text.js';
import { UnshuffleError } from '../errors/error.js';
import type { Argument } from './definition.js';
import { Memo } from './memo.js';
import type { Sql } from './sql.js';

// What DuckDB cannot compute as Spark does is computed in JavaScript, from text to text. That is many times slower and
// runs on the main thread, so a common function sends only its unusual values here.

type Result = string | number | boolean | null;
type Compute = (memo: Memo, ...texts: string[]) => Result;
type SqlWriter = (...operands: Operand[]) => string;

/** An operand known at compile time, which is then read once for a chunk of rows. */
export class Fixed {
  readonly text: string;

  constructor(value: string | number | boolean) {
    this.text = String(value);
  }
}

interface Routine {
  readonly compute: Compute;
  readonly secondsForChunk: number | undefined;
}

type Operand = Sql | Argument | Fixed;

const SQL_NAME = 'spark_javascript';
/** Filled as the catalogue is declared, and fixed from then on. */
const routines = new Map<string, Routine>();

function fixedText(operand: Operand): string | null {
  if (operand instanceof Fixed) return operand.text;
  const expr = typeof operand === 'object' && 'expr' in operand ? operand.expr : undefined;
  return expr?.kind === 'literal' && typeof expr.value === 'string' ? expr.value : null;
}

/** Declares a routine, and gives the writer of SQL that calls it. That SQL is a VARCHAR, and NULL if any operand is. */
export function javaScriptFunction(name: string, compute: (...texts: string[]) => Result): SqlWriter {
  return memoizingFunction(name, (_, ...texts) => compute(...texts));
}

/** The same, for a routine with an operand that is worth parsing only once. */
export function memoizingFunction(name: string, compute: Compute, secondsForChunk?: number): SqlWriter {
  routines.set(name, { compute, secondsForChunk });
  return (...operands) => {
    const fixed = operands.map(fixedText);
    const varying = operands.filter((_, index) => fixed[index] === null).map((sql) => `CAST(${sql} AS VARCHAR)`);
    // Text travels as bytes, because DuckDB's client drops a leading byte order mark from a VARCHAR.
    const blobs = [quoteText(JSON.stringify([name, ...fixed])), ...varying].map((text) => `encode(${text})`);
    return `${SQL_NAME}(${blobs.join(', ')})`;
  };
}

function textAt(vector: DuckDBVector, row: number): string | null {
  const bytes = (vector.getItem(row) as DuckDBBlobValue | null)?.bytes;
  return bytes ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString() : null;
}

/** What the routines keep between chunks, for one DuckDB instance. */
interface State {
  readonly memo: Memo;
  timedContext?: Context;
}

function computeChunk(input: DuckDBDataChunk, output: DuckDBVector, state: State): void {
  const [name, ...fixed] = JSON.parse(textAt(input.getColumnVector(0), 0) as string) as [string, ...(string | null)[]];
  const { compute, secondsForChunk } = routines.get(name) as Routine;
  let column = 0;
  const sources = fixed.map((text) => text ?? input.getColumnVector(++column));
  const rows = input.rowCount;
  const computeRows = (): void => {
    for (let row = 0; row < rows; row += 1) {
      const texts = sources.map((source) => (typeof source === 'string' ? source : textAt(source, row)));
      const result = texts.includes(null) ? null : compute(state.memo, ...(texts as string[]));
      output.setItem(row, result === null ? null : String(result));
    }
  };
  if (secondsForChunk) withinSeconds(secondsForChunk, computeRows, state);
  else computeRows();
  output.flush();
}

/** Nothing else can interrupt JavaScript, such as a regular expression that backtracks without end. */
function withinSeconds(seconds: number, work: () => void, state: State): void {
  state.timedContext ??= createContext();
  state.timedContext.work = work;
  try {
    runInContext('work()', state.timedContext, { timeout: seconds * 1000 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    const message = `A regular expression took over ${seconds} s for one batch of rows. Simplify it so that it backtracks less.`;
    throw new UnshuffleError('REGEX_TIMEOUT', message);
  }
}

export function registerJavaScriptFunctions(connection: DuckDBConnection): void {
  const state = { memo: new Memo() };
  const mainFunction: DuckDBScalarMainFunction = (info, input, output) => {
    try {
      computeChunk(input, output, state);
    } catch (error) {
      info.setError(error instanceof UnshuffleError ? `[${error.code}] ${error.message}` : String(error));
    }
  };
  connection.registerScalarFunction(
    DuckDBScalarFunction.create({ name: SQL_NAME, varArgsType: BLOB, returnType: VARCHAR, mainFunction }),
  );
}
