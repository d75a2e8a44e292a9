CREATE TABLE days (d date, n numeric(12, 2), i int);
INSERT INTO days VALUES ('2023-12-31', 9999999999.99, 2147483647), ('2024-01-01', -9999999999.99, -2147483648), ('1969-12-31', 1.5, 3), ('0044-03-15 BC', 0, 0), ('infinity', NULL, NULL), ('-infinity', 2, 2), (NULL, 7, 7);
SELECT d, d < date '2023-01-01' + interval '1 year', timestamp '2024-01-01' <= d, d = timestamp '1969-12-31', d > timestamp '1969-12-30 23:00', d = timestamp 'infinity', d > timestamp '-infinity', d = timestamp(0) '2024-01-01', d::timestamp(0) <> '2024-01-01' FROM days ORDER BY d;
SELECT count(*) FROM days WHERE d >= date '2023-12-01' + interval '1 month';
SELECT variance(n), stddev_pop(n), var_pop(i), stddev(i) FROM days;
