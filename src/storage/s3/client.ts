import { S3Client, S3ServiceException } from '@aws-sdk/client-s3';
import { UnshuffleError } from '../../errors/error.js';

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

export function createClient(): S3Client {
  const usual = new S3Client({}).config;
  return new S3Client({
    // Any region will do for a start: S3 redirects to the bucket's own.
    region: () => usual.region().catch(() => 'us-east-1'),
    followRegionRedirects: true,
    // A server of one's own seldom has a DNS name for each bucket.
    endpointProvider: (parameters, context) =>
      usual.endpointProvider({ ...parameters, ForcePathStyle: parameters.Endpoint !== undefined }, context),
    // A commit is hundreds of requests, and S3 answers a burst with 503s: the SDK's three attempts are too few.
    maxAttempts: process.env.AWS_MAX_ATTEMPTS ? usual.maxAttempts : 8,
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
  });
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

const isNamed = (error: unknown, name: string): boolean => error instanceof Error && error.name === name;

export function isMissingObject(error: unknown): boolean {
  return statusOf(error) === 404 && !isNamed(error, 'NoSuchBucket') && !isNamed(error, 'NoSuchUpload');
}

/** Says which path a request was for, and what to do about its failure. */
export function storageError(error: unknown, path: string): UnshuffleError {
  if (error instanceof UnshuffleError) return error;
  const failure = (code: string, message: string) => new UnshuffleError(code, message, { cause: error });
  if (isMissingObject(error)) return failure('FILE_NOT_FOUND', `${path} no longer exists. Run the statement again.`);
  if (isNamed(error, 'NoSuchBucket')) {
    return failure('PATH_NOT_FOUND', `The bucket of ${path} does not exist. Check its name, or create it.`);
  }
  if (isNamed(error, 'CredentialsProviderError')) {
    return failure(
      'STORAGE_ACCESS_DENIED',
      `There are no AWS credentials with which to reach ${path}. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`,
    );
  }
  if (statusOf(error) === 403) {
    return failure('STORAGE_ACCESS_DENIED', `S3 refused access to ${path}. Check your credentials and their rights.`);
  }
  const reason = error instanceof Error ? error.message || error.name : String(error);
  return failure(
    'STORAGE_FAILED',
    `The request for ${path} failed: ${reason}. Check the network and AWS_ENDPOINT_URL, then try again.`,
  );
}
