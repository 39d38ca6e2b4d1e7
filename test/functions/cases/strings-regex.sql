SELECT s RLIKE '^\\d+$', s RLIKE 'a.c', s RLIKE '(?s)a.c', s RLIKE '(?i)ABC|É', s RLIKE '\\s', s RLIKE '\\bb', s RLIKE '^\\w*\\z', s RLIKE '(?m)^c$', s REGEXP '\\p{Lu}|\\p{Punct}', regexp_like(s, '\\Qa.c\\E'), regexp(s, ''),
  s RLIKE '^(?=.*\\d)(?!.*x)', s RLIKE '(.)\\1', s RLIKE '[^\\W\\d]{3}', s RLIKE '[]a-]', s RLIKE '\\x61\\u0062\\0143', s RLIKE '\\p{IsLatin}\\B', s RLIKE NULL
FROM VALUES ('122'), ('123\n'), ('123\r\n'), ('abc'), ('a.c'), ('a\nc'), ('a\rc'), ('a😀c'), ('a\u000Bb'), ('éb'), ('É'), (''), (NULL) AS v(s);
SELECT s RLIKE p, regexp_extract(s, p, 0), regexp_extract_all(s, p, 0), regexp_replace(s, p, r), regexp_count(s, p), regexp_substr(s, p), regexp_instr(s, p), split(s, p), split(s, p, 2)
FROM VALUES ('a1b22', '\\d+', '<$0>'), ('baac', 'a*', '-'), ('abc', '', '-'), ('ab\n', 'b$', '\\$'), ('abc', 'x', '$9'), ('Ab', '(?i)(?<first>a)', '$' || '{first}0'), ('', '^', 'x'), ('a', NULL, 'x'), (NULL, 'a', 'x'), ('a', 'a', NULL) AS v(s, p, r);
SELECT regexp_extract(s, '(\\d+)-(\\d+)?'), regexp_extract(s, '(\\d+)-(\\d+)?', 2), regexp_extract(s, '(\\d+)-(\\d+)?', n), regexp_extract(s, '(\\w+)$'), regexp_extract(s, '(?<=-)\\d+', 0), regexp_extract(s, '(.*?)-'), regexp_extract_all(s, '(\\d+)-(\\d+)?', 2),
  regexp_extract_all(s, '(\\d)'), regexp_extract_all(s, '\\d*', 0), regexp_extract_all(s, '^\\d', 0), regexp_extract_all(s, '\\b\\w', 0), regexp_count(s, '\\d'), regexp_substr(s, '\\d+')
FROM VALUES ('10-20 3-', 0), ('7-x\n', 2), ('none', 5), ('é1 b', 1), ('', 1), ('1-2', NULL), (NULL, 1) AS v(s, n);
SELECT regexp_replace(s, '\\s+', ' '), regexp_replace(s, '(\\w)(\\w)?', '$2$10'), regexp_replace(s, '.*', 'x'), regexp_replace(s, '^0*', ''), regexp_replace(s, '\\s*$', ''), regexp_replace(s, '^.', '\\\\'), regexp_replace(s, '$', '!'), regexp_replace(s, 'a', '\\1'),
  regexp_replace(s, '[^a-zA-Z0-9]', ''), regexp_replace(s, '(?<=\\d)(?=(\\d{3})+$)', ','), regexp_replace(s, '\\w', '*', 3), regexp_replace(s, '(?i)[^A]', '_'), regexp_replace(s, '\\h|\\R', '~'), regexp_replace(s, '[\\p{L}]', 'L'), regexp_replace(s, '(?m)^', '>')
FROM VALUES ('a  b\tc '), ('001234567'), ('aa\nb\n'), ('é😀A'), (''), (NULL) AS v(s);
SELECT split(s, ','), split(s, ',', 1), split(s, ',', 2), split(s, ',', 0), split(s, ',', n), split(s, '\\s*,\\s*'), split(s, '[, ]', 3), split(s, ''), split(s, '', 2), split(s, '\\|'), split(s, '|'), split(s, '.'), split(s, '^a'), split(s, '(?=b)'), split(s, '(,)'), split('😀' || s, '')
FROM VALUES ('a,b , ,c,', 3), (',a|b', -1), ('aab', 1), ('éè', 2), ('', 2), ('a', NULL), (NULL, 1) AS v(s, n);
SELECT 'a' RLIKE '(';
SELECT 'a' RLIKE '*a';
SELECT split('a', '[');
SELECT regexp_extract('a', 'a');
SELECT regexp_extract_all('a', '(a)', -1);
SELECT regexp_replace('a', 'a', '$2');
SELECT regexp_replace('a', 'a', '$');
SELECT regexp_replace('a', 'a', 'b', 0);
SELECT s RLIKE 'a(?i)|a', s RLIKE 'a|[aA]', s RLIKE '[a-c]|[Aa]', s RLIKE '(?i)x|k', regexp_replace(s, 'xa|x[Aa]', '-') FROM VALUES ('A'), ('a'), ('xA'), ('z'), ('\u212a') AS v(s);
