// Where our answer is not the recorded one, on purpose. Each key is a part of one statement.

/** Spark refuses these, and we run them. */
export const ALSO_RUN = {
  "IDENTIFIER('e').*": 'The clause may stand wherever a name does.',
  "AS IDENTIFIER('x' || 'y')": 'The same.',
  'ORDER BY area(k, -1)': 'A SQL function may stand wherever an expression does.',
  'x -> plus_one(x)': 'The same.',
  'unnamed(x INT)': 'A column keeps the name that it has in any other query.',
  'WHERE n < 3 GROUP BY n': 'With no aggregate, this is DISTINCT, which Spark allows.',
  'SELECT window_time(window), count(*)': 'It is a function of the key.',
  'SELECT window_time(session_window), count(*)': 'The same.',
};

/** We refuse these with another code than Spark, or where Spark silently drops every row. */
export const OTHER_ERRORS = {
  "IDENTIFIER('k', 's')": 'PARSE_SYNTAX_ERROR',
  "IDENTIFIER('nope')(1)": 'UNRESOLVED_ROUTINE',
  "AS IDENTIFIER('x.y')": 'PARSE_SYNTAX_ERROR',
  'RETURN loops(x)': 'UNRESOLVED_ROUTINE',
  'SELECT n, n FROM r': 'NUM_COLUMNS_MISMATCH',
  "session_window(t, 'soon')": 'CANNOT_PARSE_INTERVAL',
};

/** Spark estimates these counts, and ours are exact. */
export const EXACT_COUNTS = {
  'approx_count_distinct(k, 0.2D)': [6, 6],
  'approx_count_distinct(id % 100)': [20000, 100, 300, 1000, 2000],
  'approx_count_distinct(id / 2)': [5000, 5000, 5000, 5000],
  'approx_count_distinct(id, 0.3)': [20000, 20000, 20000],
};
