import { type UnshuffleError, unsupported } from '../errors/error.js';

/** Spark's functions that the catalogue lacks, with what to do instead where there is a near substitute. */
const SPARK_ONLY: readonly (readonly [RegExp, string?])[] = [
  [/^monotonically_increasing_id$/, 'Use row_number() OVER (ORDER BY ...), or uuid().'],
  [/^(?:uniform|randstr|shuffle)$/, 'Build it from rand() or uuid().'],
  [/variant|^(?:try_)?parse_json$/, 'Use from_json or get_json_object.'],
  [/^(?:approx_top_k|bitmap_|hll_|kll_|theta_|st_|xpath|input_file_block_|(?:try_)?aes_)/],
  [/^(?:from|to|schema_of)_(?:avro|csv|protobuf|xml)$/],
  [/^(?:(?:current|make|to|try_to)_)?time(?:_diff|_trunc)?$/],
  [/^(?:(?:current_|session_)?user|version|spark_partition_id|collate|collation|sentences)$/],
  [/^(?:count_min_sketch|histogram_numeric|java_method|(?:try_)?reflect|try_make_interval)$/],
  [/^(?:is_valid|make_valid|validate|try_validate)_utf8$/],
];

/** For a name that is not in the catalogue: the refusal, if Spark has such a function. */
export function refusalOf(name: string): UnshuffleError | undefined {
  const found = SPARK_ONLY.find(([pattern]) => pattern.test(name));
  return found && unsupported(`The function \`${name}\``, found[1]);
}
