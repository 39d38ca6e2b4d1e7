export { advise, doctor } from './advisor/index.js';
export type {
  Advice,
  AdviseOptions,
  Diagnosis,
  DoctorOptions,
  Finding,
  FindingCode,
  Fix,
  Severity,
} from './advisor/types.js';
export type { ExplainOptions, ShowOptions } from './dataframe/actions.js';
export { Column, type ColumnOrName, type ColumnOrValue } from './dataframe/column.js';
export { DataFrame } from './dataframe/data-frame.js';
export * from './dataframe/functions/index.js';
export * as functions from './dataframe/functions/index.js';
export type { GroupedData } from './dataframe/grouped.js';
export type { JoinHow, JoinOn } from './dataframe/joins.js';
export type { MergeCounts, MergeIntoWriter } from './dataframe/merge-writer.js';
export type { DataFrameReader } from './dataframe/reader.js';
export { formatRows, type TableStyle } from './dataframe/values/display.js';
export type { InputValue } from './dataframe/values/input.js';
export type { SchemaInput } from './dataframe/values/local-data.js';
export type { Row } from './dataframe/values/objects.js';
export type { RowsInput } from './dataframe/values/supplied-rows.js';
export { Window, type WindowSpec } from './dataframe/window.js';
export type { DataFrameWriter, SaveOptions, WriteMode } from './dataframe/writer.js';
export { UnshuffleError } from './errors/error.js';
export type { ActionOptions, Progress, WriteResult } from './plan/action.js';
export type { Explanation, Metrics, Operator } from './plan/explanation.js';
export { formatExplanation } from './plan/explanation-text.js';
export type { Note, NoteCode } from './plan/notes.js';
export { advicePage, diagnosisPage, explanationPage } from './report/pages.js';
export { formatAdvice, formatDiagnosis } from './report/text.js';
export type { Catalog, CatalogColumn, CatalogDatabase, CatalogTable } from './session/catalog.js';
export type { RuntimeConfig } from './session/conf.js';
export type { SessionOptions } from './session/open-engine.js';
export type { Publication, PublishOptions } from './session/publish.js';
export { Session, type SqlParameters } from './session/session.js';
export type { ColumnFunction, RowFunction, UdfRegistration } from './session/udf.js';
export { quoteIdentifier, quoteString, splitStatements } from './sql/index.js';
export type { DataType, Field, Schema } from './values/types.js';
export type { Rows, Value } from './values/values.js';
