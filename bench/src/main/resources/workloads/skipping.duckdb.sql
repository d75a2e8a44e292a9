-- key-range
SELECT count(DISTINCT tenant) FROM events WHERE ts >= '2023-03-05 00:00:00' AND ts < '2023-03-06 00:00:00';
-- function-chain
SELECT count(DISTINCT tenant) FROM events WHERE ts::DATE = DATE '2023-03-05';
-- three-arguments
SELECT count(DISTINCT tenant) FROM events WHERE date_trunc('day', timezone('Europe/Rome', timezone('UTC', ts))) = TIMESTAMP '2023-03-26 00:00:00';
-- periodic
SELECT count(DISTINCT tenant) FROM events WHERE day(ts) = 4 AND hour(ts) = 3;
-- formatted-date
SELECT count(DISTINCT tenant) FROM events WHERE strftime(ts, '%Y-%m-%d') = '2023-03-05';
-- date-as-text
SELECT count(DISTINCT tenant) FROM events WHERE ts::VARCHAR LIKE '2023-03-05%';
-- other-column-point
SELECT tenant FROM events WHERE id = 1234567;
-- other-column-arithmetic
SELECT count(DISTINCT tenant) FROM events WHERE (id // 1000) * 2 + 1 = 2469;
-- other-column-time
SELECT count(DISTINCT tenant) FROM events WHERE updated_at::DATE = '2023-03-05';
-- two-columns
SELECT count(DISTINCT tenant) FROM events WHERE date_diff('day', ts, updated_at) > 30;
-- string-prefix
SELECT count(DISTINCT tenant) FROM events WHERE code LIKE 'order-001234%';
-- string-middle
SELECT count(DISTINCT tenant) FROM events WHERE substring(code, 7, 6) = '001234';
-- rare-value
SELECT count(DISTINCT tenant) FROM events WHERE status = 'failed';
-- outlier
SELECT count(DISTINCT tenant) FROM events WHERE amount > 500000;
-- float-function
SELECT count(DISTINCT tenant) FROM events WHERE abs(temperature * 1.8 + 32) < 1;
-- rare-not-null
SELECT count(DISTINCT tenant) FROM events WHERE note IS NOT NULL;
-- needle
SELECT id FROM events WHERE trace = 5321155857690676907::UBIGINT;
-- or-across-columns
SELECT count(DISTINCT tenant) FROM events WHERE id < 1000 OR ts > '2024-11-24 00:00:00' OR amount > 500000;
-- conditional
SELECT count(DISTINCT tenant) FROM events WHERE if(status = 'paid', amount, amount * 2) > 500000;
-- count-from-statistics
SELECT count(*) FROM events WHERE ts >= '2023-01-10 12:00:00' AND ts < '2024-10-20 12:00:00';
-- sum-from-statistics
SELECT sum(amount), min(temperature), max(id) FROM events WHERE ts >= '2023-01-10 12:00:00' AND ts < '2024-10-20 12:00:00';
-- top-by-key
SELECT id FROM events WHERE tenant = 7 ORDER BY ts DESC LIMIT 10;
-- top-by-other-column
SELECT id, amount FROM events ORDER BY amount DESC LIMIT 3;
-- join
SELECT count(DISTINCT tenant) FROM events JOIN incidents ON ts::DATE = day WHERE severity = 9;
-- in-subquery
SELECT count(DISTINCT tenant) FROM events WHERE updated_at::DATE IN (SELECT day FROM incidents WHERE severity = 9);
