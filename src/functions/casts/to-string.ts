import { formatDate, formatWallClock } from '../../values/calendar.js';
import { formatFloating } from '../../values/floating.js';
import { formatInterval } from '../../values/intervals.js';
import type { DataType } from '../../values/types.js';
import { MAX_PRECISION } from '../../values/types.js';
import { Fixed, javaScriptFunction } from '../javascript.js';
import { once, transformed, when } from '../sql.js';
import { toWallClock } from '../time-zone.js';

const floatingText = javaScriptFunction('floating_text', (text, kind) =>
  formatFloating(Number(text.replace('inf', 'Infinity')), kind as 'float' | 'double'),
);
const dateText = javaScriptFunction('date_text', (days) => formatDate(Number(days)));
const timestampText = javaScriptFunction('timestamp_text', (micros) => formatWallClock(BigInt(micros)));
const intervalText = javaScriptFunction('interval_text', (value, type) =>
  formatInterval(BigInt(value), JSON.parse(type)),
);
const lenientText = javaScriptFunction('lenient_text', (hex) => Buffer.from(hex, 'hex').toString());

/** DuckDB spells years before 1 and after 9999 in its own way. */
function momentSql(moment: string, unusual: string): string {
  return when(`${moment} >= '0001-01-01' AND ${moment} < '10000-01-01'`, `CAST(${moment} AS VARCHAR)`, unusual);
}

export function toStringSql(value: string, from: DataType, timeZone: string): string {
  const native = `CAST(${value} AS VARCHAR)`;
  const part = (sql: string, type: DataType): string =>
    `coalesce(${once(sql, (inner) => toStringSql(inner, type, timeZone))}, 'null')`;
  const joined = (list: string, each: (item: string) => string): string =>
    `array_to_string(${transformed(list, each)}, ', ')`;
  switch (from.kind) {
    case 'double':
      return when(
        `abs(${value}) >= 1e-3 AND abs(${value}) < 1e7 OR ${value} = 0`,
        native,
        floatingText(value, new Fixed('double')),
      );
    case 'float':
      return floatingText(`CAST(${value} AS DOUBLE)`, new Fixed('float'));
    case 'decimal':
      // DuckDB writes no zero before the point of a type that has no whole digits.
      if (from.precision > from.scale) return native;
      if (from.precision === MAX_PRECISION) return `replace(${native}, '.', '0.')`;
      return `CAST(CAST(${value} AS DECIMAL(${from.precision + 1},${from.scale})) AS VARCHAR)`;
    case 'binary':
      return when(`${value} IS NOT NULL`, `coalesce(TRY(decode(${value})), ${lenientText(`hex(${value})`)})`);
    case 'date':
      return momentSql(value, dateText(`${value} - DATE '1970-01-01'`));
    case 'timestamp':
      return once(toWallClock(value, timeZone), (clock) => momentSql(clock, timestampText(`epoch_us(${clock})`)));
    case 'timestamp_ntz':
      return momentSql(value, timestampText(`epoch_us(${value})`));
    case 'year_month_interval':
    case 'day_time_interval':
      return intervalText(value, new Fixed(JSON.stringify(from)));
    case 'array':
      return `('[' || ${joined(value, (item) => part(item, from.element))} || ']')`;
    case 'map': {
      const entry = (pair: string): string =>
        `${part(`struct_extract(${pair}, 'key')`, from.key)} || ' -> ' || ${part(`struct_extract(${pair}, 'value')`, from.value)}`;
      return `('{' || ${joined(`map_entries(${value})`, entry)} || '}')`;
    }
    case 'struct': {
      const fields = from.fields.map(({ type }, index) => part(`struct_extract_at(${value}, ${index + 1})`, type));
      return when(`${value} IS NOT NULL`, `'{' || concat_ws(', ', ${fields.join(', ')}) || '}'`);
    }
    default:
      return native;
  }
}
