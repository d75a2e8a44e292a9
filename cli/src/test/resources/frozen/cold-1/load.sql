-- A cold part, with its object in the folder bucket.
CREATE DISK cold AS S3('http://127.0.0.1:21997/bucket', 'frozen', 'frozen-secret');
CREATE TABLE t (n UInt64, day Date, s String, v UInt32, INDEX by_s s TYPE bloom_filter(0.0001)) ENGINE = MergeTree ORDER BY n TTL day TO DISK 'cold' SETTINGS index_granularity = 512;
INSERT INTO t SELECT number, toDate('2020-01-01') + intDiv(number, 1000), 'text ' || toString(intHash64(number)), intHash64(number) % 1000 FROM numbers(2000);
ALTER TABLE t MATERIALIZE TTL;
DELETE FROM t WHERE n = 7;
