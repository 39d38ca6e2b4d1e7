import type { LocalData } from '../../plan/local-data.js';
import type { Command } from '../../plan/syntax/statement.js';
import { STRING } from '../../plan/types.js';
import type { Settings } from '../../settings/settings.js';

const SETTING = [
  { name: 'key', type: STRING },
  { name: 'value', type: STRING },
];

export function runSet({ key, value }: Extract<Command, { kind: 'set' }>, settings: Settings): LocalData {
  if (key === undefined) return { schema: SETTING, rows: [...settings.given()].sort(([a], [b]) => (a < b ? -1 : 1)) };
  if (value !== undefined) settings.set(key, value);
  return { schema: SETTING, rows: [[key, settings.text(key) ?? '<undefined>']] };
}
