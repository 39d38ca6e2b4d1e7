SELECT array(), array(NULL), array(1, 2L), array(1, 1.5), array(1, '2'), array(array(), array(1)), map(), map('a', 1, 'b', 2.5), map_keys(map(array(1), NULL)), named_struct('a b', 1, "it's", NULL), struct(1, 'a'), size(NULL), size(map(1, 2)), concat(array(1), array(2.5), array());
SELECT array(1, DATE '2026-01-01');
SELECT size(a), cardinality(a), array_size(a), get(a, n), try_element_at(a, nullif(n, 0)), reverse(a), array_compact(a), array_append(a, n), array_prepend(a, n), array_insert(a, nullif(n, 0), 9), array_repeat(n, 2), array_repeat('x', n), slice(a, nullif(n, 0), 2), slice(a, 1, abs(n)), concat(a, a), array_join(CAST(a AS ARRAY<STRING>), '-'), array_join(CAST(a AS ARRAY<STRING>), string(n), '?'), flatten(array(a, array(n)))
FROM VALUES (array(1, 2, 3), 1), (array(1, 2, 3), -1), (array(1, NULL, 3), 2), (array(1, 2), 5), (array(1, 2), -5), (array(1, 2), -3), (array(1), 0), (array(), 1), (array(NULL), 1), (NULL, 1), (array(1), NULL) AS v(a, n);
SELECT element_at(a, 1), element_at(a, -1), element_at(a, n) FROM VALUES (array('a', NULL), 2), (array('a', 'b'), -2), (NULL, 0), (array('a'), NULL) AS v(a, n);
SELECT element_at(array(1), 2);
SELECT element_at(array(1), -2);
SELECT element_at(array(1), 0);
SELECT try_element_at(array(1), 0);
SELECT array_insert(array(1), 0, 1);
SELECT slice(array(1), 0, 1);
SELECT slice(array(1), 1, -1);
SELECT array_contains(a, n), array_position(a, n), array_remove(a, n), array_distinct(a), array_union(a, b), array_intersect(a, b), array_except(a, b), arrays_overlap(a, b), arrays_zip(a, b), arrays_zip(array('x'), a), array_min(a), array_max(a), sort_array(a), sort_array(a, false), array_sort(a), array_contains(a, 1.0)
FROM VALUES (array(3, 1, 3, 2), array(2, 4, 4), 3), (array(NULL, 1, NULL), array(NULL, 2), 2), (array(1, NULL), array(1), 1), (array(1), array(2), NULL), (array(), array(NULL), 1), (array(NULL), array(), 1), (NULL, array(), 1), (array(), NULL, 1) AS v(a, b, n);
SELECT sort_array(a), array_distinct(a), array_max(a), array_min(a), array_contains(a, double('nan')), array_position(a, double('nan')), array_remove(a, double('nan')), arrays_overlap(a, array(double('nan'))) FROM VALUES (array(double('nan'), 1D, double('-inf'), NULL, double('nan'))) AS v(a);
SELECT sort_array(a), sort_array(a, false), array_sort(a), array_min(a), array_max(a), array_distinct(a), array_contains(a, named_struct('k', 1, 's', string(NULL))), sort_array(array(array(1, 2), array(1), array(NULL), array(), NULL)), sort_array(array('b', 'B', 'é', '', 'a'))
FROM VALUES (array(named_struct('k', 1, 's', 'a'), NULL, named_struct('k', 1, 's', NULL), named_struct('k', NULL, 's', 'z'), named_struct('k', 1, 's', NULL))), (array()), (NULL) AS v(a);
SELECT array_distinct(transform(sequence(300, 1), x -> nullif(x * x % 7, 2)));
SELECT array_contains(array(1), NULL);
SELECT array_contains(array(1), '1');
SELECT sort_array(array(map(1, 2)));
SELECT sequence(a, b), sequence(a, b, s), sequence(bigint(a), b), sequence(tinyint(a), tinyint(b)) FROM VALUES (1, 5, 2), (5, 1, -3), (2, 2, 0), (2, 2, -1), (1, 2, NULL), (NULL, 1, 1), (1, NULL, 1) AS v(a, b, s);
SELECT sequence(a, b, INTERVAL 1 MONTH), sequence(b, a, INTERVAL -1 MONTH), sequence(a, b, INTERVAL 5 WEEKS), sequence(a, a - 2), sequence(timestamp(a), timestamp(a + 1), INTERVAL 10 HOURS), sequence(timestamp(a), timestamp(b), INTERVAL 2 MONTHS)
FROM VALUES (DATE '2026-01-31', DATE '2026-04-30'), (DATE '2026-01-15', DATE '2026-03-14'), (DATE '2026-01-01', DATE '2026-01-01'), (NULL, DATE '2026-01-01') AS v(a, b);
SELECT sequence(1, 5, -1);
SELECT sequence(1.5, 3);
SELECT size(m), map_keys(m), map_values(m), map_entries(m), element_at(m, k), try_element_at(m, k), map_contains_key(m, k), string(map_from_entries(map_entries(m))), string(map_from_arrays(map_keys(m), map_values(m))), map_entries(map_concat(m, map('z', 1.5))), map_concat(),
  map_filter(m, (k, x) -> x > 1), map_entries(transform_keys(m, (k, x) -> upper(k))), map_entries(transform_values(m, (k, x) -> k || x)), map_entries(map_zip_with(m, map('c', 'x', 'b', 'y'), (k, x, y) -> concat_ws('/', k, x, y)))
FROM VALUES (map('b', 2, 'a', 1), 'a'), (map('a', NULL), 'a'), (map('a', 1), 'x'), (map('a', 1), NULL), (map(), 'a'), (NULL, 'a') AS v(m, k);
SELECT map_from_entries(array(struct(1, 'a'), NULL)), map_from_entries(array(struct(1, 'a'), struct(2, NULL))), element_at(map(1, 2), 1L);
SELECT map(1, 'a', 1, 'b');
SELECT map(k, 1) FROM VALUES (1), (NULL) AS v(k);
SELECT map(1);
SELECT map_concat(map(1, 2), map(1, 3));
SELECT transform_keys(map(1, 2, 3, 4), (k, x) -> 0);
SELECT map_from_arrays(array(1), array(1, 2));
SELECT str_to_map(s), str_to_map(s, '[;,]', '=') FROM VALUES ('a:1,b:2:3,c'), ('a=1;b='), (''), (NULL) AS v(s);
SELECT str_to_map('a:1,a:2');
SELECT struct(n, s.x, n + 1, n AS other), named_struct('n', n, 'inner', s), arrays_zip(s.x, array(n)) FROM VALUES (1, named_struct('x', array(1))), (NULL, NULL) AS v(n, s);
SELECT named_struct('a');
SELECT transform(a, x -> x + n), transform(a, (x, i) -> x * i), transform(a, x -> transform(a, y -> x * y)), transform(a, x -> NULL), filter(a, x -> x > n), filter(a, (x, i) -> i > 0), exists(a, x -> x > n), forall(a, x -> x > n), zip_with(a, array('p', 'q'), (x, y) -> y || x),
  aggregate(a, 0, (sum, x) -> sum + x), reduce(a, n, (sum, x) -> coalesce(sum, 0) + coalesce(x, 0), sum -> coalesce(sum, -1) * 1.5), aggregate(a, '', (text, x) -> concat_ws('.', text, x + 1)), aggregate(a, named_struct('sum', 0D, 'n', 0), (s, x) -> named_struct('sum', s.sum + x, 'n', s.n + 1), s -> s.sum / nullif(s.n, 0)),
  array_sort(array_compact(a), (x, y) -> y % 2 - x % 2), array_sort(array_compact(a), (x, y) -> CASE WHEN x < y THEN 1 WHEN x > y THEN -1 ELSE 0 END)
FROM VALUES (array(2, 1, 4, 3), 1), (array(5, NULL), 1), (array(0, NULL), 1), (array(1), NULL), (array(), 1), (NULL, 1) AS v(a, n);
SELECT transform(array(1, 0), x -> 1 / x);
SELECT filter(array(1), x -> x);
SELECT aggregate(array(1.5), 0, (sum, x) -> sum + x);
SELECT array_sort(array(1, NULL), (x, y) -> x - y);
SELECT exists(a, x -> 1 / x > 0), forall(a, x -> 1 / x < 0) FROM VALUES (array(1, 0)), (array(NULL, -1)), (array(-1)), (array()), (NULL) AS v(a);
SELECT sequence(DATE '2026-01-01', DATE '2026-01-03', INTERVAL 12 HOURS);
