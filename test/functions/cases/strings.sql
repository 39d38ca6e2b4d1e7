SELECT concat(s, t), s || n, concat(), concat(NULL), concat(n, 1.50, 1e7, DATE '2026-01-02', true), concat_ws('|', s, t, n), concat_ws(t, s, 'x', s), concat_ws('-'),
  concat_ws(t, array(s, NULL, 'x'), n), concat_ws('', array(n, n)), concat_ws(',', split(s, ' ')), concat_ws(NULL, 'a'), concat_ws(',', NULL), concat(binary(s), binary(t)), concat(binary(s), t)
FROM VALUES ('a b', 'é', 1), ('', '', 0), (NULL, 'x', NULL), ('a', NULL, -1), (NULL, NULL, NULL) AS v(s, t, n);
SELECT concat(array(1), 'a');
SELECT length(s), len(s), char_length(s), character_length(binary(s)), octet_length(s), bit_length(s), ascii(s), reverse(s), upper(s), ucase(s), lower(s), lcase(s), initcap(s), length(12.50), reverse(120)
FROM VALUES ('hello wORLD'), (''), (NULL), ('Straße ŉ ǆa ﬁn'), ('ΟΔΟΣ İz'), ('😀é'), ('e\u0301a'), (' o\'neil  mc-leod\ta 1st '), ('a\r\nb'), ('привет МИР'), ('a\uFEFFß'), ('ÿµ ıſ') AS v(s);
SELECT substring(s, p), substring(s, p, n), substr(s, 2), substr(s, 0, 2), substr(s, -2, 5), substring(s FROM 2 FOR n), left(s, n), right(s, n), substring(binary(s), p, n), substring(binary(s), p), left(binary(s), n),
  overlay(s PLACING 'XY' FROM p), overlay(s, 'X', p, n), overlay(binary(s) PLACING binary('X') FROM p FOR n)
FROM VALUES ('hello', 1, 2), ('hello', 0, 0), ('hello', -2, 1), ('héllo', -7, 3), ('hello', -7, 1), ('hello', 9, 2), ('h😀llo', 2, -1), ('hello', 2, 2000000000), ('', 1, 1), (NULL, 1, 1), ('a', NULL, 1), ('a', 1, NULL) AS v(s, p, n);
SELECT substring(12345, '2', 2L), substring('abc', -2147483648, 2147483647), substring('abc', 2147483647, 2147483647), left('abc', 1.9), substring(DATE '2026-03-14', 1, 7);
SELECT lpad(s, n), rpad(s, n), lpad(s, n, p), rpad(s, n, p), lpad(s, 4, '0'), lpad(binary(s), abs(n), binary(p)), rpad(binary(s), abs(n)), repeat(s, n), space(n)
FROM VALUES ('ab', 5, 'xy'), ('héllo', 2, 'x'), ('a', 3, ''), ('abc', 2, ''), ('', 2, '😀'), ('a', 0, 'x'), ('a', -1, 'x'), (NULL, 1, 'x'), ('a', NULL, 'x'), ('a', 2, NULL) AS v(s, n, p);
SELECT trim(s), ltrim(s), rtrim(s), btrim(s), btrim(s, c), trim(BOTH c FROM s), trim(LEADING c FROM s), trim(TRAILING c FROM s), trim(c, s), rtrim(c, s), trim(LEADING FROM s)
FROM VALUES ('  a b  ', ' a'), ('\ta\n', '\n'), ('\u00A0a\u3000', ''), ('xyéaéx', 'éx'), ('   ', 'x'), ('', 'x'), (NULL, 'x'), ('a', NULL) AS v(s, c);
SELECT instr(s, t), locate(t, s), locate(t, s, p), position(t IN s), position(t, s, p), contains(s, t), startswith(s, t), endswith(s, t), contains(binary(s), binary(t)), endswith(binary(s), binary(t)), replace(s, t), replace(s, t, '$1'), find_in_set(t, s), levenshtein(s, t), levenshtein(s, t, p)
FROM VALUES ('banana', 'an', 3), ('é,b,c', 'b', 3), ('😀a😀', '😀', 2), ('abc', '', 2), ('', '', 1), ('a,,b', '', 9), ('abc', 'x', 1), ('abc', 'a', 0), ('abc', 'c', -1), ('a,b', 'a,b', 9), (NULL, 'a', 1), ('a', NULL, 1), ('4A', 'D', 1) AS v(s, t, p);
SELECT locate('a', s, NULL), contains(123, 2) FROM VALUES ('a'), (NULL) AS v(s);
SELECT split_part(s, d, n), split_part(s, '.', 2), split_part(s, '.', -1), substring_index(s, d, n), substring_index(s, '.', 1), substring_index(s, '.', 2), substring_index(s, '.', -2), substring_index(s, '.', -1), substring_index(s, '.', 0), substring_index(s, '.', -9)
FROM VALUES ('a.b.c', '.', 2), ('a.b.c', '.', -3), ('a.b.c', '.', 4), ('a.b', '.', -4), ('aaa', 'aa', 2), ('aaa', 'aa', -1), ('abc', '', 1), ('abc', '', 2), ('.é.', 'é', 1), ('', '.', 1), (NULL, '.', 1), ('a', NULL, 1), ('a', '.', NULL) AS v(s, d, n);
SELECT split_part('a', '.', 0);
SELECT translate(s, f, t), mask(s), mask(s, 'Q', NULL, '#', '*') FROM VALUES ('abcd', 'aab', 'xyz'), ('AaBb 12-É', 'Aab', '1'), ('é😀', '😀é', 'ab'), ('a', '', 'x'), (NULL, 'a', 'b'), ('a', NULL, 'b'), ('a', 'a', NULL) AS v(s, f, t);
SELECT chr(n), char(n) FROM VALUES (65), (0), (200), (256), (321), (-1), (NULL) AS v(n);
SELECT elt(n, 'a', NULL, 3), elt(n, x'01', x'02', x'03') FROM VALUES (1), (2), (3), (NULL) AS v(n);
SELECT elt(3, 'a', 'b');
SELECT soundex(s), luhn_check(s) FROM VALUES ('Robert'), ('Ashcraft'), ('tymczak'), ('Pfister'), ('Hh'), ('b-b b'), ('éa'), ('79927398713'), ('79927398714'), (''), (NULL) AS v(s);
SELECT s LIKE 'a%', s LIKE '_b_', s LIKE '%\\_%', s LIKE '%\\%', s LIKE 'a\\\\b', s LIKE 'a/_b' ESCAPE '/', s LIKE 'a\\b' ESCAPE '/', s NOT LIKE '%', s LIKE '', s ILIKE 'A_C', s ILIKE '%É%', s LIKE p, s ILIKE p, like(s, NULL), s LIKE 'a.c'
FROM VALUES ('abc', 'A%'), ('a_b', 'a\\_b'), ('50%', '%0\\%'), ('a\\b', 'a\\\\_'), ('ébé', '_b_'), ('a\nc', 'a_c'), ('', ''), (NULL, '%'), ('a', NULL) AS v(s, p);
SELECT 'a' LIKE 'a\\';
SELECT s LIKE p FROM VALUES ('a', '\\a') AS v(s, p);
SELECT md5(s), sha(s), sha1(binary(s)), sha2(s, 256), sha2(s, n), crc32(s), base64(s), unbase64(base64(s))
FROM VALUES ('abc', 224), ('é', 384), ('', 512), (repeat('x', 58), 0), ('a', 1), ('a', NULL), (NULL, 256) AS v(s, n);
SELECT md5(1);
SELECT unbase64(s), try_to_binary(s, 'base64'), try_to_binary(s), to_binary(s, 'UTF-8') FROM VALUES ('YQ=='), ('YQ'), ('Y Q=='), ('YW*Jj'), ('abc'), ('0F'), ('YR=='), (''), (NULL) AS v(s);
SELECT to_binary('0aF'), to_binary('YQ==', 'base64'), to_binary('a', NULL), try_to_binary('a', 'base64');
SELECT to_binary('zz');
SELECT unbase64('a');
SELECT encode(s, c), decode(encode(s, c), c) FROM VALUES ('é😀', 'utf-8'), ('é😀', 'UTF-16'), ('', 'UTF-16'), ('é', 'UTF-16LE'), ('é', 'UTF-16BE'), ('😀', 'UTF-32'), ('é', 'ISO-8859-1'), ('a', 'US-ASCII'), (NULL, 'utf-8'), ('a', NULL) AS v(s, c);
SELECT encode('é', 'US-ASCII');
SELECT encode('a', 'EBCDIC');
SELECT decode(x'ff', 'UTF-8');
SELECT decode(n, 1, 'one', NULL, 'none'), decode(n, 1, 'one', 'other') FROM VALUES (1), (2), (NULL) AS v(n);
SELECT format_number(x, 2), format_number(x, 0), format_number(x, -1), format_number(x, '#,###.##'), format_number(x, '000.0#'), format_number(x, '#.00'), format_number(x, '0.0%'), format_number(x, '$#,##0'), format_number(x, ''), format_number(float(x), 9)
FROM VALUES (1234567.891D), (0.125D), (0.135D), (2.5D), (-0.001D), (0D), (1e20D), (999.995D), (double('nan')), (double('-inf')), (NULL) AS v(x);
SELECT format_number(x, n), format_number(bigint(x), n), format_number(x, '#.#%') FROM VALUES (1234.565, 2), (1234.575, 2), (-0.004, 2), (-999999.5, 0), (12.3, 5), (1, NULL), (NULL, 1) AS v(x, n);
SELECT format_string('%s|%5s|%-5s|%.1S|%b', s, s, s, s, s), printf('%d|%05d|%,d|%+d|%x|%#o|%(d|%2$s|%<s%%%n', n, n, n, n, n, n, n), format_string('%f|%.2f|%08.1f|%,.0f|%e|%.0E|%s', x, x, x, x, x, x, x)
FROM VALUES ('ab', 1234567, 1.005D), ('é', -5, -12345.678D), ('', 0, 0D), ('x', 1, 9.9999999e20), ('x', 1, double('nan')), ('x', 1, double('-inf')), (NULL, NULL, NULL) AS v(s, n, x);
SELECT format_string('%s %s %s %s %c %.3f', 1.50, 0.00000001, true, DATE '2020-01-01', 65, float(0.1)), format_string(NULL, 1), format_string('plain', 1);
SELECT format_string('%d', 1.5D);
SELECT format_string('%s %s', 1);
SELECT try_parse_url(u, 'PROTOCOL'), try_parse_url(u, 'HOST'), try_parse_url(u, 'PATH'), try_parse_url(u, 'QUERY'), try_parse_url(u, 'QUERY', 'y'), try_parse_url(u, 'REF'), try_parse_url(u, 'FILE'), try_parse_url(u, 'AUTHORITY'), try_parse_url(u, 'USERINFO'), try_parse_url(u, 'host')
FROM VALUES ('https://u:p@Example.com:80/a%20b/é?xy=1&y=%20#f'), ('http://example.com'), ('example.com/a?y'), ('http://a_b.example/?y='), ('http://[::1]:8/'), ('http://192.0.2.1/'), ('mailto:a@example.com?y=1'), ('file:///a'), ('http://'), ('a b'), ('http://example.com/%zz'), ('1a:b'), (''), (NULL) AS v(u);
SELECT parse_url('http://example.com/a?k=v', 'QUERY', 'k'), parse_url('http://example.com/a', 'PATH', 'k'), parse_url(NULL, 'HOST');
SELECT parse_url('a b', 'HOST');
SELECT url_encode(s), url_decode(url_encode(s)), try_url_decode(s) FROM VALUES ('a b*~é-_.!/+'), ('%41%C3%A9+%ff'), ('%4'), (''), (NULL) AS v(s);
SELECT url_decode('%zz');
SELECT quote(s) FROM VALUES ("it's"), (''), (NULL) AS v(s);
SELECT format_string('%s, %d, %05d, %,d, %3d, %.2f, %,.0f, %5s', s, n, n, n, n, x, x, s), format_string('%s %s', x, n), format_number(x, 1), format_number(n, 0)
FROM VALUES ('a', 1234567, 1.005D), ('é', -5, -12345.678D), ('', 0, -0.001D), ('b', 1, 0.96D), ('b', 1, 999.96D), ('b', 1, 0.04D), ('b', 1, 1e15D), (NULL, NULL, NULL) AS v(s, n, x);
SELECT to_char(x, '9,999.99'), to_char(x, 'S0000.0'), to_char(x, '$999D99MI'), to_varchar(x, '9999PR'), to_char(x, 'MI0G999'), to_char(x, '.99'), to_char(x, 'S$99.'), to_char(x, '9,099S'), to_char(double(x), '9999.99'), to_char(int(x), 'S999')
FROM VALUES (1234.5), (-12), (5), (0.5), (-0.25), (0), (1.234), (100000), (NULL) AS v(x);
SELECT to_char(DATE '2026-03-05', 'MMM yyyy'), to_char(TIMESTAMP_NTZ '2026-03-05 10:00:00', 'HH'), to_char(x'41', 'hex'), to_char(x'41', 'base64'), to_char(x'41', 'utf-8');
SELECT try_to_number(s, '9,999.99'), try_to_number(s, '0999'), try_to_number(s, 'S$99'), try_to_number(s, '99MI'), try_to_number(s, '99PR'), try_to_number(s, 'MI9D0'), try_to_number(s, '0,000'), try_to_number(s, '9.99')
FROM VALUES ('1,234.5'), ('1234'), ('34'), ('0,012'), ('1,34'), ('-$5'), ('$5'), ('+5'), ('-5'), ('5-'), ('<5>'), ('<5'), (' 1 2'), ('5.123'), ('.5'), ('5.'), ('x'), (''), (NULL) AS v(s);
SELECT to_number('$12,345.67', '$99,999.99'), to_number(NULL, '9');
SELECT to_number('1x', '99');
SELECT to_number('1', '9x');
