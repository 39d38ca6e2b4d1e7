const NAMED_CONTROLS: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Spells out control characters, so that text cannot move a terminal's cursor or pass for another line. */
export function escapeControls(text: string): string {
  return text.replace(
    /\p{Cc}/gu,
    (control) => NAMED_CONTROLS[control] ?? `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}
