-- A capture that holds numeric, interval and their like as text, and has infinite times among the values that are not held.
-- On the source, whose collation is ICU's en-US:
CREATE EXTENSION citext;
CREATE SCHEMA sales;
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE t (id int PRIMARY KEY, cost numeric, costs numeric[], price numeric(6, 2), mood mood, mail citext, code char(3), name text,
    wait interval, slot time, fee money, host inet, stay daterange, day date, seen timestamp, raw bytea, gone numeric,
    twice int GENERATED ALWAYS AS (2 * id) STORED);
CREATE TABLE sales.by_cost (cost numeric PRIMARY KEY, n int);
CREATE TABLE keyless (wait interval, day date);
CREATE VIEW glad AS SELECT id FROM t WHERE mood = 'glad';
INSERT INTO t VALUES
    (1, 999.90, '{1.50,NULL}', 1.25, 'glad', 'Ann@x', 'a', 'Zoe', '9 days', '09:00', 9.5, '9.0.0.1', '[2024-01-01,2024-02-01)', 'infinity', '2024-01-01 10:00', '\x00ff', 9),
    (2, 1499.39, '{}', 'NaN', 'sad', 'bo@x', 'ab', 'adam', '1 mon', '10:30:00.5', 1000, '10.0.0.1/8', 'empty', '2024-03-01', '-infinity', '', 10),
    (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO sales.by_cost VALUES (10, 1), (9.0, 2), ('NaN', 3);
INSERT INTO keyless VALUES ('1 day', '0044-03-15 BC'), ('1 day', '0044-03-15 BC'), ('24 hours', 'infinity');
-- In Coppice: CREATE CAPTURE typed FROM '...'; SYSTEM SYNC CAPTURE typed
UPDATE t SET cost = 2000.5, wait = '10 days', day = '2024-05-05' WHERE id = 1;
ALTER TABLE t DROP COLUMN gone;
DELETE FROM keyless WHERE day = 'infinity';
-- In Coppice: SYSTEM SYNC CAPTURE typed; ALTER CAPTURE typed PAUSE
