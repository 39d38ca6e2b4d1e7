/** Puts commas between runs of digits. */
export function grouped(whole: number | bigint | string, size = 3): string {
  return String(whole).replace(new RegExp(`\\B(?=(?:\\d{${size}})+$)`, 'g'), ',');
}

export function counted(count: number | bigint, noun: string): string {
  return `${grouped(count)} ${noun}${Number(count) === 1 ? '' : 's'}`;
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}
