-- A column for each lane and each common encoding.
CREATE TABLE t ENGINE = MergeTree PARTITION BY toYear(at) ORDER BY at AS
SELECT toDateTime('2023-12-20 00:00:00') + number * 11 AS at, toDate(at) AS day, toInt64(number) AS id,
       toInt32(h % 40) AS small, toInt32(intDiv(h, 40) % 9000) AS medium, toInt64(intDiv(h, 7) % 90000000000) AS large,
       if(small < 9, NULL, medium) AS gappy, medium / 4 AS ratio, sqrt(large) AS noise, toDecimal64(large % 100000, 2) AS price,
       ['a', 'bb', 'ccc'][1 + small % 3] AS tag, concat('name ', toString(medium)) AS name,
       concat('/path/', tag, '/', lower(hex(if(small < 20, medium % 300, large))), '?n=', toString(small)) AS line,
       if(small = 7, NULL, concat('text ', toString(large))) AS note, arrayMap(i -> toString(i + small), range(small % 4)) AS list
FROM (SELECT number, intHash64(number) AS h FROM numbers(160000));

CREATE TABLE names ORDER BY k AS SELECT toInt32(number) AS k, concat('name ', toString(number)) AS label, number % 9 AS kind FROM numbers(7000);

-- Small granules, so that a search of its index passes many zones.
CREATE TABLE notes (id UInt32, body String, INDEX words body TYPE text(tokenizer = splitByNonAlpha)) ORDER BY id SETTINGS index_granularity = 64 AS
SELECT number, concat('Item ', toString(intHash32(number) % 900000), ' was sent', if(number % 3001 = 7, ' with a Delay', '')) FROM numbers(20000);
