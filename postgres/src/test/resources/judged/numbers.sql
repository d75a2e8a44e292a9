-- Integers
SELECT 7 / 2, -7 / 2, 7 % -3, 2 ^ 10, 5 | 2, 1 << 3, 1::int2 + 1::int2, 1 + 1::int8, -2147483648, 2147483648, 9223372036854775808;
SELECT 2147483647 + 1;
SELECT 32767::int2 * 2::int2;
SELECT (-9223372036854775807 - 1) / -1;
SELECT 1 / 0;
SELECT ' 12 '::int, '0x1F'::int, '1_000'::int8, 'ye'::bool, 'of'::bool, 2.5::int, 2.5::float8::int, (-0.5)::int;
SELECT 'o'::bool;
SELECT '1.0'::int;

-- Each numeric keeps its scale
SELECT 0.1 + 0.2, 19.99 * 3, 1.0 / 3, 100000 / 7.0, 1 / 300000.0, round(1.005, 2), round(15, -1), trunc(-1.99, 1), 1e3, 1.50e1, 7.5 % 2;
SELECT 99999999999999999999999999999999999999 * 10, 1e-50 + 1, 'NaN'::numeric > 'Infinity', 12345::numeric(3, -2);
SELECT sqrt(2.0), exp(1.0), ln(1.00001), log(2, 8), log(1000.0), 2.5 ^ 3, 2 ^ 0.5, 10.0 ^ -3, factorial(25), gcd(1.2, 1.8);
SELECT 1000::numeric(3, 1);
CREATE TABLE prices (id int, price numeric(12, 2), rebate numeric, weight real, big bigint);
INSERT INTO prices SELECT 1, 19.99, 1.50, 0.1, 9223372036854775807 UNION ALL SELECT 2, 5, NULL, 0.7, 9223372036854775807;
INSERT INTO prices SELECT 3, NULL, 1.5, 'NaN', NULL;
INSERT INTO prices SELECT 4, 1499.39, 999.9, NULL, 1;
SELECT id, coalesce(price, 0), price / 3, round(price / 1.19, 2), floor(price / 7), price * rebate, CASE WHEN id > 1 THEN price * 0.5 ELSE 1 END FROM prices ORDER BY id;
SELECT sum(price), avg(price), sum(rebate), max(rebate), avg(id), sum(big), avg(big), sum(weight), max(weight), count(DISTINCT rebate), sum(DISTINCT rebate) > 1001 FROM prices;
SELECT id, sum(CASE WHEN id > 1 THEN price ELSE 0 END), sum(coalesce(price, 0) + 0.125) FROM prices GROUP BY id ORDER BY id;
SELECT sum(price), avg(id), max(rebate), count(*), bool_or(id > 1), stddev(price), corr(id, price) FROM prices WHERE id > 9;
SELECT sum(id) FILTER (WHERE id > 9), sum(id) OVER (), avg(id) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM prices GROUP BY id ORDER BY id;
SELECT count(*) FROM prices GROUP BY rebate ORDER BY rebate DESC;
SELECT id FROM prices WHERE rebate = 1.5000 OR rebate IN (999.90, 7) ORDER BY id;
SELECT id, weight > 0.5, weight = 'NaN', weight = 0.1 FROM prices ORDER BY weight DESC NULLS LAST;
SELECT stddev(price), variance(id), var_pop(rebate), stddev_pop(price::float8), var_samp(DISTINCT id - 2), regr_slope(price, id), regr_count(price, id) FROM prices;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY price), percentile_disc(ARRAY[0.1, 0.9]) WITHIN GROUP (ORDER BY rebate * 2 + id DESC), mode() WITHIN GROUP (ORDER BY big) FROM prices;
SELECT rank(10) WITHIN GROUP (ORDER BY price), dense_rank(2) WITHIN GROUP (ORDER BY rebate), cume_dist(2) WITHIN GROUP (ORDER BY id DESC) FROM prices;

-- Floats
SELECT 1e15::float8, 1e-5::float8, 1234567::real, 0.1::real::numeric, sind(30), tand(45), round(2.5::float8), width_bucket(42, 0, 100, 10);
SELECT 1e308::float8 * 10;
SELECT sqrt(-1);
SELECT ln(0);

-- NULL
SELECT 1 NOT IN (2, NULL), 1 IN (1, NULL), NULL IN (1, 2), greatest(1, NULL, 2.5), least(NULL, 3), nullif(1, 1.0), (1, NULL) = (2, NULL), (1, 2) < (1, NULL), ROW(NULL, NULL) IS NULL;
SELECT 5 BETWEEN SYMMETRIC 10 AND 1, NULL::bool IS UNKNOWN, 1 ISNULL, true = 2 IN (2), 1 IS NULL = false;

-- Strings of other types than text
SELECT 'abcdef'::varchar(3), 'ab'::char(4), 'ab'::char(4) = 'ab  ', 'ab'::char(4)::text, 'Ab'::citext = 'aB', 'a' < 'B', 'a' < 'B' COLLATE "en-x-icu", true::text;
CREATE TABLE codes (code char(3), mail citext);
INSERT INTO codes SELECT 'b', 'Ada' UNION ALL SELECT 'ab ', 'ADA' UNION ALL SELECT 'B', 'bo';
INSERT INTO codes SELECT 'abcd', 'x';
SELECT code, code = 'ab', code IN ('b', 'x') FROM codes ORDER BY code COLLATE "en-x-icu";
SELECT count(*), min(code) FROM codes GROUP BY mail ORDER BY mail;
