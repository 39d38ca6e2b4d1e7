import { UnshuffleError } from '../errors/error.js';

export function fileNotFound(path: string, cause?: unknown): UnshuffleError {
  const message = `${path} was deleted or replaced while it was being read. Try again.`;
  return new UnshuffleError('FILE_NOT_FOUND', message, { cause });
}

export function fileArchived(path: string, cause?: unknown): UnshuffleError {
  return new UnshuffleError(
    'FILE_ARCHIVED',
    `${path} is archived (S3 Glacier), so it can be neither read nor kept for the table's earlier versions. Restore it with \`aws s3api restore-object\`, or delete it if its rows are to be replaced.`,
    { cause },
  );
}
