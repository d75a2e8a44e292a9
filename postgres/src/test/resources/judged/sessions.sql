CREATE TABLE notes (id int PRIMARY KEY, body text);
INSERT INTO notes VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd');

-- Savepoints undo a part of a block, and a failure
BEGIN;
INSERT INTO notes VALUES (5, 'kept');
SAVEPOINT one;
UPDATE notes SET body = 'lost' WHERE id > 3;
DELETE FROM notes WHERE id = 1;
CREATE TABLE gone (x int);
INSERT INTO gone SELECT generate_series(1, 300000);
SAVEPOINT two;
INSERT INTO notes VALUES (5, 'twice');
SELECT 1;
ROLLBACK TO two;
SELECT count(*) FROM gone;
ROLLBACK TO SAVEPOINT one;
INSERT INTO notes VALUES (6, 'also kept');
RELEASE one;
COMMIT;
SELECT * FROM notes ORDER BY id;
SELECT * FROM gone;

-- Settings follow their transaction
BEGIN;
SET TimeZone = 'Asia/Tokyo';
SET LOCAL application_name = 'for now';
SAVEPOINT one;
SET LOCAL TimeZone = 'Europe/Rome';
SHOW TimeZone;
ROLLBACK TO one;
SELECT current_setting('TimeZone'), current_setting('application_name');
COMMIT;
SELECT current_setting('TimeZone'), current_setting('application_name') = 'for now';
BEGIN;
SET TimeZone = 'UTC';
ROLLBACK;
SHOW TimeZone;

-- Cursors
DECLARE early CURSOR FOR SELECT 1;
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT id, body FROM notes ORDER BY id;
DECLARE held CURSOR WITH HOLD FOR SELECT id FROM notes ORDER BY id;
DELETE FROM notes WHERE id = 2;
FETCH 2 FROM c;
FETCH PRIOR FROM c;
FETCH LAST IN c;
FETCH c;
FETCH BACKWARD 2 c;
FETCH ABSOLUTE 3 FROM c;
FETCH RELATIVE -1 FROM c;
FETCH FORWARD 0 FROM c;
MOVE BACKWARD ALL IN c;
FETCH ALL FROM c;
DECLARE many NO SCROLL CURSOR FOR SELECT generate_series(1, 50000) AS n;
MOVE 49998 FROM many;
FETCH 5 FROM many;
CLOSE many;
FETCH held;
COMMIT;
FETCH c;
FETCH 2 FROM held;
CLOSE ALL;
FETCH held;

-- Prepared statements
PREPARE pick (int) AS SELECT body FROM notes WHERE id = $1 OR body = $2 ORDER BY id;
EXECUTE pick (0.6, 'c');
EXECUTE pick (1);
PREPARE put AS INSERT INTO notes VALUES ($1, $2);
EXECUTE put (3 + 4, NULL);
PREPARE lost AS SELECT * FROM nowhere;
DEALLOCATE pick;
EXECUTE pick (1, 'a');

-- A temporary table hides another
CREATE TABLE pg_temp.notes (n int);
INSERT INTO notes VALUES (9);
SELECT * FROM notes;
SELECT id FROM public.notes ORDER BY id;
DROP TABLE notes;
SELECT count(*) FROM notes;
