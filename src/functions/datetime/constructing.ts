import { type Expr, literal } from '../../plan/expression.js';
import {
  BIGINT,
  DATE,
  type DataType,
  decimal,
  INT,
  isFloating,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../values/types.js';
import { type Argument, type CallContext, scalar, TOTAL } from '../definition.js';
import { unlessNull } from '../guards.js';
import { INTEGRAL, NUMERIC, typeClass } from '../parameters.js';
import { raise, when } from '../sql.js';
import { EPOCH_DAY, floorDivide, MICROS_IN } from './moments.js';

const INSTANT = typeClass('a TIMESTAMP', ({ kind }) => kind === 'timestamp', TIMESTAMP);
const PARTS = [INT, INT, INT, INT, INT, decimal(16, 6)] as const;

function isDate(year: Argument, month: Argument, day: Argument): string {
  const fitsMonth = `${day} BETWEEN 1 AND day(last_day(make_date(${year}, ${month}, 1)))`;
  return when(`${month} NOT BETWEEN 1 AND 12`, 'false', `${day} BETWEEN 1 AND 28`, 'true', fitsMonth);
}

function outOfBounds(what: string, parts: readonly Argument[]): string {
  return raise('DATETIME_FIELD_OUT_OF_BOUNDS', `There is no ${what} (${parts.map(() => '{}').join(', ')}).`, ...parts);
}

function fromParts(name: string, lenient: boolean) {
  return scalar({
    name,
    internal: true,
    takes: PARTS,
    returns: TIMESTAMP_NTZ,
    propagatesNull: true,
    sql(parts) {
      const [year, month, day, hour, minute, second] = parts;
      // Second 60 is the start of the next minute.
      const isTime = `${hour} BETWEEN 0 AND 23 AND ${minute} BETWEEN 0 AND 59 AND ${second} BETWEEN 0 AND 60`;
      const micros = `${hour} * ${MICROS_IN.HOUR} + ${minute} * ${MICROS_IN.MINUTE}::BIGINT + (${second} * 1000000)::BIGINT`;
      const made = [
        `${isTime} AND ${isDate(year, month, day)}`,
        `make_timestamp(epoch_us(make_date(${year}, ${month}, ${day})) + ${micros})`,
      ];
      if (lenient) return when(...made);
      const pastMinute = raise('INVALID_FRACTION_OF_SECOND', 'Seconds run from 0 to 60, so {} is too many.', second);
      return unlessNull(
        parts,
        when(...made, `${second} > 60 AND ${second} < 61`, pastMinute, outOfBounds('timestamp', parts)),
      );
    },
  });
}

function makeTimestamp(names: string, type: DataType) {
  const [name = '', ...aliases] = names.split(' ');
  const lenient = name.startsWith('try_');
  const zoned = type.kind === 'timestamp';
  const inZone = (wallClock: Expr, zone: Expr | undefined, context: CallContext): Expr =>
    zone ? context.call('instant_in', wallClock, zone) : context.cast(wallClock, type);
  return scalar({
    name,
    aliases,
    usage: `${name}(year, month, day, hour, minute, second${zoned ? '[, zone]' : ''})`,
    summary: `A ${type.kind.toUpperCase()} from its fields. Fields out of range give ${lenient ? 'NULL' : 'an error'}.`,
    takes: PARTS,
    optional: zoned ? [STRING] : [],
    rewrite: (args, context) =>
      inZone(context.call(lenient ? 'try_wall_clock' : 'wall_clock', ...args.slice(0, 6)), args[6], context),
  });
}

function sinceEpoch(unit: string, micros: number) {
  return scalar({
    name: `unix_${unit}`,
    usage: `unix_${unit}(timestamp)`,
    summary: `The whole ${unit} since 1970 began in UTC.`,
    takes: [INSTANT],
    returns: BIGINT,
    ...TOTAL,
    sql: ([moment]) => (micros === 1 ? `epoch_us(${moment})` : floorDivide(`epoch_us(${moment})`, micros)),
  });
}

function afterEpoch(unit: string, micros: number) {
  return scalar({
    name: `timestamp_${unit}`,
    usage: `timestamp_${unit}(n)`,
    summary: `The timestamp n ${unit} after 1970 began in UTC.`,
    takes: [INTEGRAL],
    returns: TIMESTAMP,
    propagatesNull: true,
    sql: ([count]) => `make_timestamptz(${count}::BIGINT * ${micros})`,
  });
}

export const CONSTRUCTING_FUNCTIONS = [
  scalar({
    name: 'make_date',
    usage: 'make_date(year, month, day)',
    summary: 'A date from its fields. Fields out of range give an error.',
    takes: [INT, INT, INT],
    returns: DATE,
    propagatesNull: true,
    sql: ([year, month, day]) =>
      unlessNull(
        [year, month, day],
        when(isDate(year, month, day), `make_date(${year}, ${month}, ${day})`, outOfBounds('date', [year, month, day])),
      ),
  }),
  fromParts('wall_clock', false),
  fromParts('try_wall_clock', true),
  makeTimestamp('make_timestamp make_timestamp_ltz', TIMESTAMP),
  makeTimestamp('make_timestamp_ntz', TIMESTAMP_NTZ),
  makeTimestamp('try_make_timestamp try_make_timestamp_ltz', TIMESTAMP),
  makeTimestamp('try_make_timestamp_ntz', TIMESTAMP_NTZ),
  scalar({
    name: 'unix_date',
    usage: 'unix_date(date)',
    summary: 'The days since 1970-01-01.',
    takes: [DATE],
    returns: INT,
    ...TOTAL,
    sql: ([day]) => `${day} - ${EPOCH_DAY}`,
  }),
  scalar({
    name: 'date_from_unix_date',
    usage: 'date_from_unix_date(days)',
    summary: 'The date so many days after 1970-01-01.',
    takes: [INT],
    rewrite: ([days], context) => context.call('date_add', literal(0, DATE), days),
  }),
  sinceEpoch('seconds', MICROS_IN.SECOND),
  sinceEpoch('millis', MICROS_IN.MILLISECOND),
  sinceEpoch('micros', MICROS_IN.MICROSECOND),
  scalar({
    name: 'timestamp_seconds',
    usage: 'timestamp_seconds(n)',
    summary: 'The timestamp n seconds, which may have a fraction, after 1970 began in UTC.',
    takes: [NUMERIC],
    returns: TIMESTAMP,
    propagatesNull: true,
    sql([seconds], { cast }) {
      const instant = cast(seconds, seconds.type, TIMESTAMP);
      if (isFloating(seconds.type)) return when(`isfinite(${seconds})`, instant);
      if (seconds.type.kind !== 'decimal' || seconds.type.scale <= 6) return instant;
      const tooFine = raise(
        'INVALID_PARAMETER_VALUE',
        '{} seconds has a fraction of a microsecond. Round it to 6 places.',
        seconds,
      );
      return when(`${seconds} <> trunc(${seconds}, 6)`, tooFine, instant);
    },
  }),
  afterEpoch('millis', MICROS_IN.MILLISECOND),
  afterEpoch('micros', MICROS_IN.MICROSECOND),
];
