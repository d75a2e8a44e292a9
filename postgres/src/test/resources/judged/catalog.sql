CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE people (id int PRIMARY KEY, name varchar(9) NOT NULL, code char(2), pay numeric(7, 2), feels mood, felt mood[],
    seen timestamptz(3), wait interval day to second(2), tags text[], clock time, "Odd name" oid);
CREATE VIEW names AS SELECT name FROM people;
SELECT current_schema(), current_schema, current_schemas(true), current_setting('search_path');
SELECT attname, attnum, attnotnull, format_type(atttypid, atttypmod), atttypid::regtype, attndims
    FROM pg_attribute WHERE attrelid = 'people'::regclass AND attnum > 0 ORDER BY attnum;
SELECT column_name, is_nullable, data_type, character_maximum_length, numeric_precision, numeric_scale, datetime_precision,
    udt_schema, udt_name FROM information_schema.columns WHERE table_schema = 'public' ORDER BY table_name, ordinal_position;
SELECT c.relname, c.relkind, c.oid::regclass, c.relnamespace::regnamespace, pg_table_is_visible(c.oid)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = 'public' ORDER BY 1;
SELECT schemaname, tablename FROM pg_tables WHERE schemaname = 'public';
SELECT conname, pg_get_constraintdef(oid), conkey FROM pg_constraint WHERE conrelid = 'public.people'::regclass AND contype = 'p';
SELECT enumlabel, enumsortorder FROM pg_enum WHERE enumtypid = 'mood'::regtype ORDER BY 2;
SELECT typname, typtype, typcategory, typlen FROM pg_type WHERE oid IN ('mood'::regtype, 'mood[]'::regtype, 23, 3904) ORDER BY 1;
SELECT rngtypid::regtype, rngsubtype::regtype FROM pg_range ORDER BY 1;
SELECT pg_typeof(1), pg_typeof('sad'::mood), pg_typeof(pg_typeof(1)), pg_typeof(1.5) = 'numeric'::regtype, pg_typeof(1)::oid;
SELECT 'int'::regtype, 'varchar(3)[]'::regtype, 0::regtype, 99999999::regclass, to_regclass('absent'), to_regtype('absent');
SELECT format_type(1042, -1), format_type(1042, NULL), format_type(0, NULL), format_type(99999999, NULL), format_type(NULL, 1);
SELECT ('public.' || name)::regclass FROM (VALUES ('people'), ('NAMES')) AS t(name);
SELECT 'absent'::regclass;
SELECT (-1)::oid, '-2'::oid, 4294967295::oid::int, 7::oid < 8, '12'::oid::bigint;
SELECT 4294967296::oid;
SELECT '4294967296'::oid;
SELECT pg_size_pretty(10239::bigint), pg_size_pretty(10240::bigint), pg_size_pretty(-123456789012), pg_size_pretty(NULL::bigint);
SELECT n, pg_encoding_to_char(n) FROM generate_series(-1, 43) n;
SELECT pg_table_is_visible(1), pg_type_is_visible(1), pg_table_is_visible('pg_class'::regclass), 'pg_tables'::regclass;

INSERT INTO people (id, name, feels, felt) VALUES (1, 'a', 'glad', '{sad}'), (2, 'b', 'sad', NULL);
ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad';
ALTER TYPE mood ADD VALUE IF NOT EXISTS 'calm';
ALTER TYPE mood ADD VALUE 'calm';
INSERT INTO people (id, name, feels, felt) VALUES (3, 'c', 'calm', '{calm,glad}');
SELECT public.people.id, feels, felt, feels > 'calm'::public.mood FROM public.people ORDER BY feels;
DROP TYPE mood;
DROP VIEW names CASCADE;
ALTER TABLE people ADD COLUMN share numeric DEFAULT 2.5, ADD since interval;
ALTER TABLE people ALTER share DROP DEFAULT, ALTER COLUMN share SET DATA TYPE int;
ALTER TABLE people ALTER name TYPE text USING upper(name) || id, ALTER name DROP NOT NULL, ALTER code SET DEFAULT 'x';
ALTER TABLE people ALTER pay SET NOT NULL;
INSERT INTO people (id) VALUES (4);
SELECT id, name, code, share, since FROM people ORDER BY id;
CREATE INDEX CONCURRENTLY by_name ON people USING btree (lower(name) DESC, id);
CREATE INDEX ON people (missing);
DROP INDEX by_name;
CREATE TABLE made WITH (fillfactor = 70) AS SELECT id > 1 AS late, feels, 1.50 AS n, interval '1 day' AS span FROM people;
SELECT * FROM made;
DROP TABLE made, people;
DROP TYPE mood;
SELECT 'sad'::mood;

CREATE TABLE filled (id int CONSTRAINT one PRIMARY KEY, ok boolean DEFAULT 'yes', raw bytea DEFAULT '\x00ff', ids int[] DEFAULT '{1}',
    whole int DEFAULT 2.5, day date DEFAULT 'Jan 2, 2024', gone int);
INSERT INTO filled (id) VALUES (1);
ALTER TABLE ONLY filled ADD more text[] DEFAULT '{a b}', ALTER ok SET DEFAULT 'of', DROP gone CASCADE;
ALTER TABLE filled RENAME whole TO rounded;
INSERT INTO filled (id) VALUES (2);
SELECT * FROM filled;
CREATE TEMP TABLE filled (id int) ON COMMIT PRESERVE ROWS;
SELECT count(*) FROM filled;
TRUNCATE public.filled RESTART IDENTITY CASCADE;

CREATE TABLE words (word varchar(9) COLLATE pg_catalog."unicode" NOT NULL, plain text NOT NULL COLLATE "C");
INSERT INTO words VALUES ('b', 'b'), ('Z', 'Z'), ('ä', 'ä');
SELECT string_agg(word, '' ORDER BY word), string_agg(plain, '' ORDER BY plain) FROM words;
SELECT attname, collname FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation WHERE attrelid = 'words'::regclass;
CREATE TABLE numbers (n int COLLATE "C");

CREATE SCHEMA judged_annex;
CREATE TABLE t (place text);
INSERT INTO t VALUES ('public');
SET search_path = missing, judged_annex, public;
SELECT *, current_schema(), current_schemas(false) FROM t;
CREATE TABLE t (place text);
INSERT INTO t VALUES ('annex');
CREATE VIEW v AS SELECT * FROM t;
SELECT t.place, other.place, 't'::regclass, 'public.t'::regclass FROM t, public.t AS other;
SHOW search_path;
RESET search_path;
SELECT * FROM judged_annex.v;
DROP SCHEMA judged_annex;
DROP SCHEMA judged_annex CASCADE;
CREATE SCHEMA IF NOT EXISTS public;
SELECT * FROM t;

SET TIME ZONE -7.5;
SELECT current_setting('timezone'), timestamptz '2024-01-01 00:00+00';
SET TIME ZONE INTERVAL '+05:45' HOUR TO MINUTE;
SELECT current_setting('timezone'), timestamptz '2024-01-01 00:00+00';
SET timezone = 'utc+3';
SELECT current_setting('timezone'), timestamptz '2024-01-01 00:00+00';
SET TIME ZONE 'Nowhere';
SELECT set_config('app.who', 'bo', false), set_config('TimeZone', 'europe/rome', false);
SHOW app.who;
SELECT current_setting('app.none', true), current_setting('app.who', false);
SELECT current_setting('app.none');
SET enable_seqscan = false;
SHOW enable_seqscan;
BEGIN;
SELECT set_config('app.who', 'al', true);
CREATE TABLE began AS SELECT now() AS at;
SELECT at = now(), at = 'now', statement_timestamp() > at, current_setting('app.who') FROM began;
COMMIT;
SHOW app.who;
PREPARE twice (int) AS SELECT 2 * $1;
SELECT name, parameter_types, from_sql FROM pg_prepared_statements;
SELECT U&'d\0061t\+000061', U&'d!0061' UESCAPE '!', 1 AS U&"\0061";
SELECT '\101'::"char", 'é'::"char", 65::"char", 'A'::"char"::int;
