import type { StagedFile, TableEnvironment } from '../table.js';
import { storesOtherColumns, toStoredColumns } from './column-mapping.js';
import type { Shape } from './definition.js';

export const CHANGE_TYPE = '_change_type';

/** Gives a file of changed rows the form and the place that the protocol asks for. */
export async function stageChangeFile(
  file: StagedFile,
  shape: Shape,
  environment: TableEnvironment,
): Promise<StagedFile> {
  if (storesOtherColumns(shape)) await toStoredColumns(file, shape, environment, [CHANGE_TYPE]);
  return { ...file, path: `_change_data/${file.path.replace(/part-(?=[^/]*$)/, 'cdc-')}` };
}
