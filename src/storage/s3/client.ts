import { S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import { UnshuffleError } from '../../errors/error.js';

export const REQUESTS_AT_ONCE = 64;
/** A commit is hundreds of requests, and S3 answers a burst with 503s: the SDK's three attempts are too few. */
const MAX_ATTEMPTS = 8;
const [FIRST_DELAY_MS, FIRST_THROTTLED_DELAY_MS, MAX_DELAY_MS] = [50, 500, 20_000];

export interface ObjectName {
  readonly Bucket: string;
  readonly Key: string;
}

export function objectName(path: string): ObjectName {
  const [, Bucket, Key = ''] = /^s3:\/\/([^/]+)(?:\/(.*))?$/s.exec(path) ?? [];
  if (Bucket === undefined) {
    throw new UnshuffleError('INVALID_PATH', `${path} names no bucket. Write it as s3://bucket/folder.`);
  }
  return { Bucket, Key };
}

export const stampOf = ({ ETag }: { ETag?: string }): string => ETag?.replaceAll('"', '') ?? '';

/** Only half of it is left to chance, so that the attempts always outlast a short outage. */
export function retryDelay(retry: number, firstMs = FIRST_DELAY_MS): number {
  return Math.min(firstMs * 2 ** (retry - 1), MAX_DELAY_MS) * (0.5 + Math.random() / 2);
}

/** The SDK's own strategy shares 35 retries among all of a client's requests, and one bad second of a wide read uses them up. */
function retryStrategy(maxAttempts: () => Promise<number>): S3ClientConfig['retryStrategy'] {
  const token = (retries: number, delay: number) => ({
    getRetryCount: () => retries,
    getRetryDelay: () => delay,
    getRetryCost: () => undefined,
  });
  return {
    acquireInitialRetryToken: async () => token(0, 0),
    async refreshRetryTokenForRetry(last, { errorType, error }) {
      const retry = last.getRetryCount() + 1;
      const isThrottled = errorType === 'THROTTLING';
      if (!(isThrottled || errorType === 'TRANSIENT') || retry >= (await maxAttempts())) throw error;
      return token(retry, retryDelay(retry, isThrottled ? FIRST_THROTTLED_DELAY_MS : FIRST_DELAY_MS));
    },
    recordSuccess() {},
  };
}

export function createClient(stallMs = 30_000): S3Client {
  const usual = new S3Client({}).config;
  const maxAttempts = async () => (process.env.AWS_MAX_ATTEMPTS ? usual.maxAttempts() : MAX_ATTEMPTS);
  let isAmazon = false;
  // The SDK counts a wait for a free socket as time spent connecting, so requests wait their turn below instead.
  const agent = { maxSockets: Infinity };
  const client = new S3Client({
    // Any region will do for a start: S3 redirects to the bucket's own.
    region: () => usual.region().catch(() => 'us-east-1'),
    followRegionRedirects: true,
    endpointProvider(parameters, context) {
      isAmazon = parameters.Endpoint === undefined;
      // A server of one's own seldom has a DNS name for each bucket.
      return usual.endpointProvider({ ...parameters, ForcePathStyle: !isAmazon }, context);
    },
    // Other servers may refuse CRC32 checksums. The signature's SHA-256 covers every body that we send.
    requestChecksumCalculation: async () =>
      isAmazon || process.env.AWS_REQUEST_CHECKSUM_CALCULATION ? usual.requestChecksumCalculation() : 'WHEN_REQUIRED',
    responseChecksumValidation: async () =>
      isAmazon || process.env.AWS_RESPONSE_CHECKSUM_VALIDATION ? usual.responseChecksumValidation() : 'WHEN_REQUIRED',
    maxAttempts,
    retryStrategy: retryStrategy(maxAttempts),
    requestHandler: { connectionTimeout: 10_000, socketTimeout: stallMs, httpAgent: agent, httpsAgent: agent },
  });
  const inTurn = pLimit(REQUESTS_AT_ONCE);
  client.middlewareStack.add((next) => (args) => inTurn(() => next(args)), { step: 'deserialize' });
  return client;
}
