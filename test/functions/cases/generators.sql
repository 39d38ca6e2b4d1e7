SELECT id, explode(a) FROM VALUES (1, array(1, NULL)), (2, array()), (3, NULL) AS v(id, a);
SELECT id, explode_outer(m) FROM VALUES (1, map('a', 1, 'b', NULL)), (2, map()), (3, NULL) AS v(id, m);
SELECT id, posexplode(m) FROM VALUES (1, map('a', 1, 'b', NULL)), (2, map()), (3, NULL) AS v(id, m);
SELECT id, posexplode_outer(a) FROM VALUES (1, array(1, NULL)), (2, array()), (3, NULL) AS v(id, a);
SELECT id, inline(a) FROM VALUES (1, array(struct(1, 'a'), NULL)), (2, array()), (3, NULL) AS v(id, a);
SELECT id, inline_outer(a) FROM VALUES (1, array(struct(1, 'a'), NULL)), (2, array()), (3, NULL) AS v(id, a);
SELECT stack(2, n, 'a', NULL) FROM VALUES (1), (NULL) AS v(n);
SELECT json_tuple(j, 'a', 'b.c', 'd') FROM VALUES ('{"a": 1.50, "b.c": {"x": [1]}, "d": null}'), ('{"a": "x"}'), ('[1]'), ('not json'), (NULL) AS v(j);
