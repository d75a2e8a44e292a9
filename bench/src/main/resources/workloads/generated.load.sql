-- Columns of every kind: few and many distinct values, skew and NULLs. The other tables join to the first.
CREATE TABLE g
(
    id Int64, ts DateTime('UTC'), dt Date, tiny Int8, small Int16, mid Int32, big Int64, skew Int64, gappy Nullable(Int32),
    ratio Float64, level Nullable(Float64), short Float32, price Decimal(12, 2), amount Decimal(30, 4),
    tag String, city LowCardinality(String), who String, line String, note Nullable(String), uid UUID,
    tags Array(String), nums Array(Int32), attrs Map(String, String)
)
ENGINE = MergeTree ORDER BY id;

INSERT INTO g
SELECT number, toDateTime('2023-01-01 00:00:00', 'UTC') + number * 11 + a % 300, toDate('2015-01-01') + b % 3650, c % 7, intDiv(a % 1000 * (b % 1000), 1000),
       intDiv(a, 1000) % 100000, intDiv(b, 4096), z, if(c % 10 < 3, NULL, intDiv(c, 10) % 50000),
       intDiv(a, 7) % 1000000007 / 1000003, if(b % 20 = 0, NULL, c % 100000 / 8), b % 4096 / 4, toDecimal64(intDiv(c, 13) % 1000000, 2) / 100, toDecimal128(intDiv(a, 17) % 100000000000, 4) / 16,
       concat('tag', toString(intDiv(b, 7) % 12)), concat('City ', toString(intDiv(c % 2000 * (a % 2000), 2000))), concat('user-', toString(intDiv(c, 3) % 200000), '@mail', toString(intDiv(c, 3) % 40), '.example'),
       concat(['GET', 'POST', 'PUT'][1 + a % 3], ' /api/v', toString(1 + b % 3), '/', ['orders', 'users', 'search', 'cart', 'Items'][1 + c % 5], '/', toString(z), ' took ', toString(b % 3000), ' ms', if(a % 97 = 0, ' error: Timeout', '')),
       if(a % 4 = 0, NULL, lower(hex(intHash64(z + 5)))), toUUID(concat('00000000-0000-4000-8000-', leftPad(toString(intHash64(b % 500000) % 1000000000000), 12, '0'))),
       arrayMap(i -> concat('t', toString(intHash64(a + i) % 300)), range(b % 5)), arrayMap(i -> toInt32(intHash64(c + i) % 1000), range(a % 7)),
       map('host', concat('h', toString(a % 500)), 'code', toString(200 + b % 5 * 100), concat('k', toString(c % 9)), toString(a % 100000))
FROM (SELECT number, intHash64(number) AS a, intHash64(a) AS b, intHash64(b) AS c, toInt64(exp(intHash64(c) % 1000003 / 1000003 * 15)) AS z FROM numbers({rows}));

CREATE TABLE few (k Int32, label String, part Int32, weight Float64) ENGINE = MergeTree ORDER BY k;

INSERT INTO few SELECT number, concat('City ', toString(number)), intHash64(number) % 25, intHash64(number + 1) % 1000 / 8 FROM numbers(1000);

CREATE TABLE many (k Int32, label String, part Int32, weight Float64) ENGINE = MergeTree ORDER BY k;

INSERT INTO many SELECT number, concat('user-', toString(number), '@mail', toString(number % 40), '.example'), intHash64(number) % 500, intHash64(number + 1) % 1000 / 8 FROM numbers(100000);

CREATE TABLE most (k Int64, label String, part Int32, weight Float64) ENGINE = MergeTree ORDER BY part;

INSERT INTO most
SELECT intDiv(intHash64(intHash64(number * 3)), 4096), lower(hex(intHash64(number + 5))), intHash64(number) % 100000, intHash64(number + 1) % 1000 / 8 FROM numbers(intDiv({rows}, 4));
