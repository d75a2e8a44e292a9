-- A capture in version 4 of its state, rollups, a table's own history, a dropped table and a saved query.
-- The lines that start with "source:" ran on PostgreSQL, each followed by SYSTEM SYNC CAPTURE.
source: CREATE TABLE customers (id int PRIMARY KEY, name text); INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Bo')
CREATE CAPTURE shop FROM 'postgresql://postgres@127.0.0.1:5418/frozen'
CREATE MATERIALIZED VIEW r DIALECT postgresql AS SELECT name, count(*), sum(id), max(id) FROM shop.customers GROUP BY name
source: BEGIN; SELECT pg_logical_emit_message(true, 'coppice.actor', 'ann'); UPDATE customers SET name = 'Cy' WHERE id = 2; COMMIT
source: DELETE FROM customers WHERE id = 1
ALTER CAPTURE shop ERASE FROM customers WHERE id = 1
source: INSERT INTO customers VALUES (4, 'Bo')
CREATE MATERIALIZED VIEW s REFRESH EVERY 1 DAY AS SELECT uniqExact(name) AS names FROM shop.customers
ALTER CAPTURE shop PAUSE
CREATE TABLE h (k Int64 PRIMARY KEY, v String, x Int32) SETTINGS history_retention = '36500 days'
INSERT INTO h SELECT number, 'a', 1 FROM numbers(20000)
DELETE FROM h WHERE k < 5
OPTIMIZE TABLE h
ALTER TABLE h DROP COLUMN x
INSERT INTO h VALUES (-1, 'b')
UPDATE h SET v = 'c' WHERE k = -1
CREATE TABLE c CLONE h
SET database_atomic_delay_before_drop_table_sec = 999999999
DROP TABLE c
UNDROP TABLE c
DROP TABLE c
CREATE USER ann
GRANT URL ON *.* TO ann
