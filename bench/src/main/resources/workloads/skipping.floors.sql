-- key-range
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(ts >= '2023-03-05 00:00:00' AND ts < '2023-03-06 00:00:00') > 0);
-- function-chain
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(toYYYYMMDD(toDate(ts)) = 20230305) > 0);
-- three-arguments
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(date_trunc('day', ts, 'Europe/Rome') = toDateTime('2023-03-26 00:00:00', 'Europe/Rome')) > 0);
-- periodic
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(toDayOfMonth(ts) = 4 AND toHour(ts) = 3) > 0);
-- formatted-date
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(formatDateTime(ts, '%Y-%m-%d') = '2023-03-05') > 0);
-- date-as-text
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(toString(ts) LIKE '2023-03-05%') > 0);
-- other-column-point
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(id = 1234567) > 0);
-- other-column-arithmetic
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(intDiv(id, 1000) * 2 + 1 = 2469) > 0);
-- other-column-time
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(toDate(updated_at) = '2023-03-05') > 0);
-- two-columns
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(dateDiff('day', ts, updated_at) > 30) > 0);
-- string-prefix
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(code LIKE 'order-001234%') > 0);
-- string-middle
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(substring(code, 7, 6) = '001234') > 0);
-- rare-value
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(status = 'failed') > 0);
-- outlier
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(amount > 500000) > 0);
-- float-function
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(abs(temperature * 1.8 + 32) < 1) > 0);
-- rare-not-null
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(note IS NOT NULL) > 0);
-- needle
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(trace = intHash64(intHash64(toUInt64(1234567)))) > 0);
-- or-across-columns
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(id < 1000 OR ts > '2024-11-24 00:00:00' OR amount > 500000) > 0);
-- conditional
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(if(status = 'paid', amount, amount * 2) > 500000) > 0);
-- count-from-statistics
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(ts >= '2023-01-10 12:00:00' AND ts < '2024-10-20 12:00:00') BETWEEN 1 AND count() - 1);
-- sum-from-statistics
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(ts >= '2023-01-10 12:00:00' AND ts < '2024-10-20 12:00:00') BETWEEN 1 AND count() - 1);
-- top-by-key
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(id IN (SELECT id FROM (SELECT id FROM events WHERE tenant = 7 ORDER BY ts DESC LIMIT 10))) > 0);
-- top-by-other-column
SELECT sum(size) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(id IN (SELECT id FROM (SELECT id, amount FROM events ORDER BY amount DESC LIMIT 3))) > 0);
-- join
SELECT sum(size) + (SELECT count() FROM incidents) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(toDate(ts) IN (SELECT day FROM incidents WHERE severity = 9)) > 0);
-- in-subquery
SELECT sum(size) + (SELECT count() FROM incidents) FROM (SELECT count() AS size FROM events GROUP BY _part, intDiv(_part_offset, 8192) HAVING countIf(toDate(updated_at) IN (SELECT day FROM incidents WHERE severity = 9)) > 0);
