import { UnshuffleError } from '../../../errors/error.js';
import { escapeControls } from '../../../text/control-characters.js';
import type { Connection } from './connection.js';
import type { Endpoint } from './url.js';

const OLDEST_MAJOR_VERSION = 4;

/** An older server takes our requests, but silently skips the fields that it does not know. */
export async function checkVersion(connection: Connection, { address }: Endpoint): Promise<void> {
  const { version } = await connection.call('AnalyzePlan', { version: {} });
  const text = version?.text ?? '';
  if (Number.parseInt(text, 10) >= OLDEST_MAJOR_VERSION) return;
  const found = text ? `runs Spark ${escapeControls(text)}` : 'does not say which Spark it runs';
  throw new UnshuffleError(
    'REMOTE_VERSION_UNSUPPORTED',
    `sc://${address} ${found}, and unshuffle needs Spark ${OLDEST_MAJOR_VERSION}.0 or later. Upgrade the server, or leave out \`remote\` to run on this machine.`,
  );
}
