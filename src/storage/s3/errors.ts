import { S3ServiceException } from '@aws-sdk/client-s3';
import { UnshuffleError } from '../../errors/error.js';
import { fileArchived } from '../errors.js';

export function statusOf(error: unknown): number | undefined {
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

export const isNamed = (error: unknown, ...names: readonly string[]): boolean =>
  error instanceof Error && names.includes(error.name);

export function isMissingObject(error: unknown): boolean {
  return statusOf(error) === 404 && !isNamed(error, 'NoSuchBucket', 'NoSuchUpload');
}

/** Says which path a request was for, and what to do about its failure. */
export function storageError(error: unknown, path: string): UnshuffleError {
  if (error instanceof UnshuffleError) return error;
  const failure = (code: string, message: string) => new UnshuffleError(code, message, { cause: error });
  const reason = (error instanceof Error ? error.message || error.name : String(error)).replace(/\.$/, '');
  if (isMissingObject(error)) return failure('FILE_NOT_FOUND', `${path} no longer exists. Run the statement again.`);
  if (isNamed(error, 'NoSuchBucket')) {
    return failure('PATH_NOT_FOUND', `The bucket of ${path} does not exist. Check its name, or create it.`);
  }
  if (isNamed(error, 'InvalidObjectState', 'ObjectNotInActiveTierError')) return fileArchived(path, error);
  if (isNamed(error, 'CredentialsProviderError', 'TokenProviderError')) {
    return failure(
      'STORAGE_ACCESS_DENIED',
      `There are no AWS credentials with which to reach ${path} (${reason}). Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`,
    );
  }
  if (isNamed(error, 'ExpiredToken', 'TokenRefreshRequired', 'InvalidToken')) {
    return failure(
      'STORAGE_ACCESS_DENIED',
      `The AWS credentials for ${path} have ${isNamed(error, 'InvalidToken') ? 'an invalid token' : 'expired'}. Renew them, with \`aws sso login\` or a new AWS_SESSION_TOKEN, and open a new session.`,
    );
  }
  if (statusOf(error) === 403) {
    return failure('STORAGE_ACCESS_DENIED', `S3 refused access to ${path}. Check your credentials and their rights.`);
  }
  const advice = statusOf(error) === undefined ? 'Check the network and AWS_ENDPOINT_URL, then try' : 'Try';
  return failure('STORAGE_FAILED', `The request for ${path} failed: ${reason}. ${advice} again.`);
}
