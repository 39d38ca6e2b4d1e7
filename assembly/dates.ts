import { cell, setCell } from './cells';

const YEAR = 0;
const QUARTER = 1;
const MONTH = 2;

/** The calendar repeats every 400 years, which are an era. */
const ERA_DAYS: i64 = 146097;
/** So many eras before the year 0 come before any date. */
const ERAS_BEFORE: i64 = 15000;
const MARCH_OF_YEAR_0: i64 = -719468;

/** A field of each date: its year, quarter or month, or else its day. Years are counted from March, so that a leap day comes last. */
export function dateFields(field: i32, data: usize, out: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const days = <u64>(cell(data, i) - MARCH_OF_YEAR_0 + ERAS_BEFORE * ERA_DAYS);
    const era = days / ERA_DAYS;
    const quarterDays = 4 * <u32>(days - era * ERA_DAYS) + 3;
    const century = quarterDays / 146097;
    const inCentury = (quarterDays - century * 146097) | 3;
    const year = inCentury / 1461;
    const dayOfYear = (inCentury - year * 1461) >> 2;
    const fromMarch = (5 * dayOfYear + 2) / 153;
    const isNextYear = <u32>(fromMarch >= 10);
    const month = fromMarch + 3 - 12 * isNextYear;
    if (field === YEAR) setCell(out, i, 400 * (<i64>era - ERAS_BEFORE) + 100 * century + year + isNextYear);
    else if (field === QUARTER) setCell(out, i, (month + 2) / 3);
    else setCell(out, i, field === MONTH ? month : dayOfYear - (153 * fromMarch + 2) / 5 + 1);
  }
}
