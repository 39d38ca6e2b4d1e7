SELECT get_json_object(j, '$'), get_json_object(j, '$.a'), get_json_object(j, '$.a.b'), get_json_object(j, "$['a b']"), get_json_object(j, '$.a[0]'), get_json_object(j, '$.a[1].b'), get_json_object(j, '$.a[*]'), get_json_object(j, '$.a[*].b'), get_json_object(j, '$[0]'), get_json_object(j, '$.A'), json_array_length(j), json_object_keys(j)
FROM VALUES ('{"a": {"b": "x\\"\\u00e9\\n\\u001f/"}, "a b": true}'), ('{"a": [null, {"b": 1.50}, {"b": "y"}]}'), ('{"a": [{"b": "only"}]}'), ('{"a": []}'), ('{"a": null}'), ('{"a": 1e10}'), ('{"a": [12345678.5, 0.00001, -0, 1.0]}'), ('{"a": 123456789012345678901234}'), ('{"a": 1, "a": 2}'), ('{"a": ""}'),
  ("{'a': 'x'}"), ('{"a": 1} more'), ('{"a": 1,}'), ('{"a": NaN}'), ('{"a": 01}'), ('{"a": "x\ty"}'), ('{"a": 1, "b":'), ('[1, [2], 3]'), ('"text"'), ('null'), ('12'), ('{}'), ('not json'), (''), (NULL) AS v(j);
SELECT get_json_object('{"a": [[1, 2], [3]], "0": 5, "x-y": 6, "b": [{"c": [1, 2]}, {"c": [3]}]}', p) FROM VALUES ('$.a[0][1]'), ('$.a[*][*]'), ('$.a[*][0]'), ('$.a[1][*]'), ('$.b[*].c'), ('$.b[*].c[*]'), ('$.0'), ('$.x-y'), ('$.*'), ('$..a'), ('$.a[-1]'), ('$["a"]'), ('a'), (''), (NULL) AS v(p);
SELECT to_json(struct(*)), to_json(array(x, NULL)), to_json(map('k', s, 'n', NULL)), to_json(map(1, d)), to_json(struct(n, s, named_struct('a"b', array(struct(d))) AS deep), map('ignoreNullFields', 'false')), to_json(struct(day, t), map('dateFormat', 'dd/MM', 'timestampFormat', 'HH:mm'))
FROM VALUES (1L, 'a"\\\n\u0001é/', 1e7, 1.50000000, true, DATE '2026-03-05', TIMESTAMP '2026-03-05 10:00:00.123456', TIMESTAMP_NTZ '2026-03-05 10:00:00', x'0102', float(0.1)),
  (-1L, '', double('nan'), 0, false, NULL, NULL, NULL, x'', float('inf')), (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) AS v(n, s, x, d, b, day, t, local, bytes, f);
SELECT to_json(array()), to_json(map()), to_json(CAST(NULL AS STRUCT<a: INT>)), to_json(array(INTERVAL 1 DAY)), to_json(named_struct('a', NULL));
SELECT to_json(1);
SELECT from_json(j, 'a INT, b STRING'), from_json(j, 'struct<a: double, b: boolean>'), from_json(j, 'a DECIMAL(4,1), b ARRAY<TINYINT>'), from_json(j, 'a DATE, b TIMESTAMP'), from_json(j, 'b STRUCT<c: BIGINT, d: STRING>'), from_json(j, 'map<string, string>'), from_json(j, 'map<string, int>'), from_json(j, 'array<struct<a: int>>'), from_json(j, 'array<int>')
FROM VALUES ('{"a": 1, "b": "x"}'), ('{"a": 1.25, "b": true}'), ('{"a": "1.5", "b": [1, null]}'), ('{"a": 3000000000, "b": [1, 300]}'), ('{"a": "2026-03-05", "b": "2026-03-05T10:00:00.5+01:00"}'), ('{"a": "NaN", "b": 86400}'), ('{"A": 1, "b": {"c": "x", "d": 1.50}}'), ('{"a": null, "b": ""}'), ("{'a': 2}"),
  ('[{"a": 1}, {"a": "x"}, null]'), ('[1, 2]'), ('[]'), ('{}'), ('{"a": 1, "b":'), ('null'), ('7'), ('not json'), (''), (NULL) AS v(j);
SELECT from_json('{"a": 1}', 'a INT', map('mode', 'FAILFAST')), from_json('{"a b": {"k": [{"x": 1}]}}', '`a b` MAP<STRING, ARRAY<STRUCT<x: INT>>>');
SELECT from_json('{"a": "x"}', 'a INT', map('mode', 'FAILFAST'));
SELECT from_json('{}', 'map<int, int>');
SELECT from_json(j, 'a DECIMAL(30,10), b STRING, c FLOAT, d MAP<STRING, DOUBLE>, e ARRAY<ARRAY<STRING>>, f ARRAY<BOOLEAN>, g BIGINT')
FROM VALUES ('{"a": 12345678901234567.123456789, "b": 1e10, "c": 0.1, "d": {"x": null}, "e": [["a", 1, {"k": [1.0]}], null], "f": [true, null], "g": 9007199254740993}'), (' {"a": "1,000.5", "b": [1, "x"], "c": NaN, "d": {"x": "y"}, "e": [1], "f": ["true"], "g": 1e2}'),
  ('{"a": [1, 2], "b": false, "c": "1", "d": [], "e": {}, "f": true, "g": true}'), ('{"b": "x", "b": "y"}'), ('{"b": "x",}'), ('{"b": "\\u00e9\\n"} more') AS v(j);
SELECT schema_of_json('{"b": 1, "a": [1, 2.5], "c": null, "d": [], "e": {}, "f": [{"y": 1}, {"x": "a"}], "g h": true, "i": 123456789012345678901, "j": [1, "a"]}'), schema_of_json('1'), schema_of_json('{}'), from_json('{"a": [1]}', schema_of_json('{"a": [0]}'));
SELECT from_json(j, 'd DATE, t TIMESTAMP, n TIMESTAMP_NTZ', map('dateFormat', 'dd/MM/yyyy', 'timestampFormat', 'dd/MM/yyyy HH:mm', 'timestampNTZFormat', 'yyyyMMddHH'))
FROM VALUES ('{"d": "05/03/2026", "t": "05/03/2026 10:15", "n": "2026030510"}'), ('{"d": "2026-03-05", "t": "2026-03-05 10:15:00", "n": "soon"}'), ('{}') AS v(j);
