// Serves a folder as S3 in a process of its own, and answers each message with what it has sent since the last.
import { serveAsS3 } from '../test/support/folder-as-s3.js';

const [root, delayMs, bytesPerSecond] = process.argv.slice(2);
const s3 = await serveAsS3(root, { delayMs: Number(delayMs), bytesPerSecond: Number(bytesPerSecond) });
process.on('message', () => {
  const log: { bytes: number }[] = s3.log.splice(0);
  process.send?.({ requests: log.length, bytes: log.reduce((sum, { bytes }) => sum + bytes, 0) });
});
process.on('disconnect', s3.close);
process.send?.(s3.port);
