SELECT date_format(t, 'yyyy-MM-dd HH:mm:ss.SSS'), date_format(t, 'y yy yyy yyyyy M MM MMM MMMM L LLL'), date_format(t, 'd dd D DD DDD E EEEE F Q QQ QQQ QQQQ G GGGG'), date_format(t, 'H h hh K KK k kk a m s S SS SSSSSS SSSSSSSSS'),
  date_format(t, "'at' h 'o''clock' '' 100% [yyyy]é"), date_format(t, 'VV z zzzz O OOOO X XX XXX x xx xxx Z ZZZZ ZZZZZ'), date_format(t, ''), date_format(t, NULL), date_format(date(t), 'yyyyMMdd'), date_format(string(t), 'MMM d'), date_format(to_timestamp_ntz(t), 'HH')
FROM VALUES (TIMESTAMP '2026-01-09 00:01:02.123456'), (TIMESTAMP '1969-12-31 12:59:59.999999'), (TIMESTAMP '0001-01-01 23:00:00'), (TIMESTAMP '0987-09-30'), (TIMESTAMP '9999-12-31 13:00:00'), (TIMESTAMP '12020-01-01'), (TIMESTAMP '-0020-01-01'), (NULL) AS v(t);
SELECT date_format(now(), 'YYYY-MM-dd');
SELECT date_format(now(), 'yyyy-MM-ddTHH');
SELECT date_format(now(), 'MMMMM');
SELECT date_format(now(), "yyyy'");
SELECT to_date('Mon', 'E');
SELECT try_to_timestamp(s, 'yyyy-MM-dd'), string(try_to_date(s, 'yyyy-M-d')), try_to_date(s, 'yyyyMMdd'), try_to_date(s, 'yy-MM-dd'), try_to_date(s, 'yyyy-MM'), try_to_date(s, 'yyyy-DDD'), string(try_to_date(s, 'y-MM-dd')), try_to_date(s, 'MM-dd'), try_to_timestamp(s, 'yyyy-MM-dd[ HH:mm[:ss]]'), string(try_to_date(s))
FROM VALUES ('2026-03-05'), ('2026-3-5'), ('2026-02-29'), ('2024-02-29'), ('2026-13-01'), ('2026-00-01'), ('2026-01-00'), ('20260305'), ('2026035'), ('84-03-05'), ('26-03-05'), ('0002-01-01'), ('2026-03'), ('2026-365'), ('2026-366'), ('02-29'), ('03-05'), (' 2026-03-05'), ('2026-03-05 '), ('2026-03-05 10:15'), ('2026-03-05 10:15:30'), (''), (NULL) AS v(s);
SELECT try_to_date(s, 'd MMM yyyy'), try_to_date(s, 'dd MMMM yyyy'), try_to_date(s, 'MMM d, yyyy'), try_to_date(s, 'ddMMMyy') FROM VALUES ('5 Mar 2026'), ('05 MAY 2026'), ('05 march 2026'), ('5 Sept 2026'), ('Dec 31, 2026'), ('31apr26'), ('30APR26'), ('5  Mar 2026') AS v(s);
SELECT try_to_timestamp(s, 'HH:mm:ss'), try_to_timestamp(s, 'H:m:s.SSS'), try_to_timestamp(s, 'h:mm a'), try_to_timestamp(s, 'hh:mm'), try_to_timestamp(s, 'kk:mm'), try_to_timestamp(s, 'HH:mm a'), try_to_timestamp('2026 ' || s, 'yyyy HH:mm:ss'), try_to_timestamp('2026 ' || s, 'yyyy hh:mm a'), try_to_timestamp('2026 ' || s, 'yyyy HH:mm:ss.SSSSSS'), try_to_timestamp('2026 ' || s, 'yyyy HH:mm:ss.SSS')
FROM VALUES ('23:59:59'), ('24:00:00'), ('23:59:60'), ('10:60:00'), ('1:2:3.4'), ('01:02:03.456'), ('01:02:03.456789'), ('12:15 AM'), ('12:15 pm'), ('07:45 PM'), ('00:15 AM'), ('13:15 PM'), ('12:30'), ('24:30') AS v(s);
SELECT try_to_timestamp(s, "yyyy-MM-dd'T'HH:mmXXX"), try_to_timestamp(s, "yyyy-MM-dd'T'HH:mmX"), try_to_timestamp(s, "yyyy-MM-dd'T'HH:mmZ"), try_to_timestamp(s, "yyyy-MM-dd'T'HH:mm'Z'"), try_to_timestamp(s, "yyyy-MM-dd'T'HH:mm VV"), try_to_timestamp(s, "yyyy-MM-dd'T'HH:mm z")
FROM (SELECT '2026-03-05T01:00' || z AS s FROM VALUES ('Z'), ('z'), ('+05:30'), ('-00:30'), ('-0800'), ('+05'), ('+17:00'), ('+19:00'), (' UTC'), (' Asia/Tokyo'), (' Mars/Olympus'), (''), (NULL) AS v(z));
SELECT to_date(20260305, 'yyyyMMdd'), to_date(TIMESTAMP '2026-03-05 10:00:00', 'yyyy'), to_date('2026-03-05 10:00:00'), to_date('2026', NULL), to_timestamp(86400), to_timestamp(DATE '2026-03-05'), to_timestamp_ltz('2026-03-05 10:00:00+01:00'), to_timestamp_ntz('2026-03-05 10:00+01:00', 'yyyy-MM-dd HH:mmXXX'),
  try_to_timestamp('soon'), unix_timestamp('2026-03-05 10:00:00'), to_unix_timestamp('05/03/26', 'dd/MM/yy'), unix_timestamp(NULL), to_date(NULL), to_date(NULL, 'yyyy');
SELECT to_date('2026-02-30', 'yyyy-MM-dd');
SELECT to_timestamp('2026-03-05 10:00:00', 'yyyy-MM-dd');
SELECT unix_timestamp('2026-03-05');
SELECT to_date('soon');
SELECT try_to_timestamp('20260305100000123', 'yyyyMMddHHmmssSSS'), try_to_timestamp('20260305 100000123', 'yyyyMMdd HHmmssSSS'), try_to_date('202635', 'yyyyMd'), try_to_date('3052026', 'Mddyyyy'), try_to_date('05032026', 'ddMMyyyy'), try_to_date('30526', 'Mddyy'),
  try_to_timestamp('10/Oct/2000:13:55:36 -0700', 'dd/MMM/yyyy:HH:mm:ss Z'), date_format(DATE '2026-03-05', 'M' || 'M');
