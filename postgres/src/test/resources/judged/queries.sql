-- The clauses of a query.
CREATE TABLE staff (id int PRIMARY KEY, name text, boss int, pay numeric(8,2), tags text[]);
INSERT INTO staff SELECT 1, 'Ann', NULL, 900.50, ARRAY['a','b'];
INSERT INTO staff SELECT * FROM (VALUES (2, 'Bob', 1, 500, ARRAY['b', NULL]), (3, 'Cy', 1, 500, NULL), (4, 'Di', 2, NULL, ARRAY['c']), (5, NULL, 4, 100, ARRAY['a'])) v;
CREATE TABLE tasks (id int, owner int, hours int);
INSERT INTO tasks SELECT * FROM (VALUES (1, 1, 3), (2, 1, 5), (3, 1, 5), (4, 2, 8), (5, NULL, 1), (6, 9, NULL)) v;

-- VALUES and TABLE
VALUES (1, 'a'), (2.5, NULL) ORDER BY 1 DESC;
VALUES (1);
SELECT * FROM (VALUES (1, NULL), ('2', NULL)) v(a) ORDER BY a;
WITH v(a, b) AS (VALUES (1, (SELECT max(id) FROM staff)), (2, 0)) SELECT * FROM v ORDER BY a;
TABLE tasks ORDER BY id LIMIT 2;
SELECT id FROM staff WHERE id IN (VALUES (1), (3)) ORDER BY 1;
SELECT id, (SELECT max(v) FROM (VALUES (id), (boss * 2)) t(v)) FROM staff ORDER BY 1;
VALUES (1), (2) UNION ALL SELECT 3 ORDER BY 1;

-- Functions in FROM and in the select list
SELECT * FROM generate_series(10, 1, -4) ORDER BY 1;
SELECT g, n FROM generate_series(3, 5) WITH ORDINALITY t(g, n) ORDER BY 1;
SELECT count(*), sum(g) FROM generate_series(1, 3000000) g;
SELECT * FROM generate_series(1.0, 2.0, 0.5) ORDER BY 1;
SELECT * FROM ROWS FROM (generate_series(1, 2), generate_series(5, 7)) WITH ORDINALITY ORDER BY 3;
SELECT * FROM unnest(ARRAY[1, 2], ARRAY['x', 'y', 'z']) u(a, b) ORDER BY b;
SELECT * FROM abs(-3);
SELECT x FROM abs(-3) x;
SELECT id, t, n FROM staff, unnest(tags) WITH ORDINALITY u(t, n) ORDER BY 1, 3;
SELECT id, t FROM staff LEFT JOIN unnest(tags) t ON true ORDER BY 1, 2;
SELECT id, g FROM staff LEFT JOIN generate_series(1, boss) g ON g > 1 ORDER BY 1, 2;
SELECT generate_series(1, 3), generate_series(1, 2) ORDER BY 1;
SELECT generate_series(1, generate_series(1, 3)), generate_series(2, 3) ORDER BY 1, 2;
SELECT boss, count(*), generate_series(1, count(*)) FROM staff GROUP BY boss ORDER BY 1, 3;
SELECT generate_series(1, boss) g, count(*) FROM staff GROUP BY 1 ORDER BY 1;

-- ANY, ALL and IN
SELECT id, boss = ANY (ARRAY[1, NULL]), boss <> ALL ('{2,4}'), boss > ALL ('{}'::int[]), boss < ANY (NULL::int[]) FROM staff ORDER BY 1;
SELECT id, 'b' = ANY (tags), 'a' <> ALL (tags), 'b' < ANY (tags), name = ANY (tags) FROM staff ORDER BY 1;
SELECT id, pay = ANY ('{900.504,500}'), id = ANY (ARRAY[[1, 2], [5, 6]]) FROM staff ORDER BY 1;
SELECT id, id > ALL (SELECT boss FROM staff), id > ANY (SELECT boss FROM staff), id <= ALL (SELECT boss FROM staff WHERE id > 3), id = ALL (SELECT boss FROM staff WHERE id IN (2, 3)), boss <> ANY (SELECT 1 WHERE false) FROM staff ORDER BY 1;
SELECT id, id >= ALL (SELECT hours FROM tasks WHERE owner = s.id), (id, boss) < ANY (SELECT id, owner FROM tasks) FROM staff s ORDER BY 1;
SELECT id, id IN (SELECT owner FROM tasks), id NOT IN (SELECT owner FROM tasks), boss IN (SELECT 1 WHERE false), boss NOT IN (SELECT 1.0) FROM staff ORDER BY 1;
SELECT id FROM staff WHERE id NOT IN (SELECT boss FROM staff);
SELECT id, (boss, pay) IN (SELECT owner, hours * 100 FROM tasks), (id, boss) NOT IN (SELECT id, owner FROM tasks) FROM staff ORDER BY 1;
SELECT id FROM staff WHERE (id, boss) IN (SELECT id, owner FROM tasks) ORDER BY 1;
SELECT id, boss IN (SELECT owner FROM tasks WHERE hours > s.id) FROM staff s ORDER BY 1;
SELECT count(*) FROM staff WHERE id NOT IN (SELECT nullif(g, 7) FROM generate_series(3, 600000) g);
SELECT count(*) FROM staff WHERE boss NOT IN (SELECT g FROM generate_series(3, 70000) g);
SELECT count(*) FROM staff WHERE (id, boss) IN (SELECT g, g - 1 FROM generate_series(1, 600000) g);
SELECT 2 IN ((SELECT 1) UNION (SELECT 2)), NULL IN (SELECT 1), '1' IN (SELECT 1);

-- Whole rows
SELECT t::text FROM tasks t ORDER BY id;
SELECT count(t), count(t.*) FROM staff s LEFT JOIN tasks t ON t.owner = s.id;
SELECT (t).*, (t).hours, ROW(t.*, 1) FROM tasks t ORDER BY 1;

-- Set operations
SELECT NULL UNION SELECT 1 ORDER BY 1;
SELECT '2' UNION SELECT 1.50 UNION ALL SELECT 3 ORDER BY 1;
SELECT NULL, 'a';
SELECT owner FROM tasks EXCEPT ALL SELECT boss::bigint FROM staff ORDER BY 1;
WITH a AS (SELECT 1 AS x) (SELECT x FROM a) UNION ALL (SELECT x + 1 FROM a) ORDER BY 1;
SELECT * FROM ((SELECT 1 AS x) UNION (SELECT 2) ORDER BY 1 LIMIT 1) u;

-- Names
SELECT id FROM staff, tasks;
SELECT id AS k FROM staff WHERE k = 1;
SELECT -id AS id, id AS x, boss AS x FROM staff ORDER BY id;
SELECT -id AS id FROM staff ORDER BY id + 0;
SELECT id AS x, boss AS x FROM staff ORDER BY x;
SELECT boss % 2 AS boss, count(*) FROM staff GROUP BY boss ORDER BY 1, count;
SELECT boss % 2 AS odd, count(*), grouping(boss % 2) FROM staff GROUP BY ROLLUP (odd) ORDER BY 3, 1;
SELECT * FROM staff s JOIN tasks t ON t.owner = s.id ORDER BY t.id;
SELECT id format, boss final FROM staff sample WHERE id = 2;
SELECT DISTINCT ON (o) owner AS o, hours FROM tasks ORDER BY o, hours DESC;

-- Grouping and limits
SELECT count(*), sum(id) FROM staff WHERE false GROUP BY ();
SELECT 1 FROM staff HAVING true;
SELECT (SELECT max(s.id) + min(t.id) FROM tasks t) FROM staff s;
SELECT boss FROM staff s GROUP BY boss HAVING EXISTS (SELECT FROM tasks WHERE hours = sum(s.id)) ORDER BY 1;
SELECT s.id, s.name, s.tags, count(t.id) FROM staff s LEFT JOIN tasks t ON t.owner = s.id GROUP BY s.id ORDER BY 1;
SELECT id FROM staff ORDER BY id LIMIT ALL OFFSET 3;
SELECT id FROM staff ORDER BY id LIMIT NULL OFFSET NULL;
SELECT id FROM staff ORDER BY id FETCH FIRST ROW ONLY;
SELECT hours FROM tasks ORDER BY hours OFFSET 1 FETCH NEXT 2 ROWS WITH TIES;
SELECT count(*) FROM (SELECT FROM staff) s;

-- Subqueries
SELECT id, ARRAY(SELECT hours FROM tasks WHERE owner = s.id OR hours IS NULL ORDER BY id DESC LIMIT 3) FROM staff s ORDER BY 1;
SELECT id, ARRAY(SELECT hours FROM tasks WHERE owner = s.id ORDER BY 1) FROM staff s ORDER BY 1;
SELECT (SELECT id FROM tasks) FROM staff WHERE id > 100;
SELECT (SELECT id FROM tasks) FROM staff;

-- Joins
SELECT s.id, t.* FROM staff s, LATERAL (SELECT id, hours FROM tasks WHERE owner = s.id ORDER BY hours DESC, id LIMIT 2) t ORDER BY 1, 2;
SELECT s.id, t.* FROM staff s LEFT JOIN LATERAL (SELECT 1 AS one, hours FROM tasks WHERE owner = s.id) t ON hours > 3 ORDER BY 1, 3;
SELECT s.id, t.* FROM staff s CROSS JOIN LATERAL (SELECT count(*), sum(hours) FROM tasks WHERE owner = s.id) t ORDER BY 1;
SELECT id, twice FROM staff, LATERAL (SELECT id * 2 AS twice) t WHERE twice > 4 ORDER BY 1;
SELECT s.id, t.id, x FROM staff s, tasks t LEFT JOIN LATERAL (SELECT s.id + t.id AS x WHERE t.hours = 8) l ON true WHERE s.id < 3 ORDER BY 1, 2;
SELECT id, v FROM staff, LATERAL (VALUES (id), (boss)) l(v) ORDER BY 1, 2;
SELECT * FROM staff NATURAL JOIN tasks ORDER BY 1;
SELECT * FROM (VALUES (1, 'a'), (2, 'b')) a(k, x) FULL JOIN (VALUES (2.0, 'c'), (3.5, 'd')) b(k, y) USING (k) ORDER BY 1;
SELECT a.id, b.id, t.id FROM staff a LEFT JOIN (staff b JOIN tasks t ON t.owner = b.id) ON a.boss = b.id ORDER BY 1, 2, 3;
SELECT a.id, t.id FROM staff a LEFT JOIN staff b JOIN tasks t ON t.owner = b.id ON a.boss = b.id ORDER BY 1, 2;
SELECT j.name, j.hours FROM (staff JOIN tasks USING (id)) j ORDER BY id;
SELECT count(*) FROM staff a, staff b RIGHT JOIN tasks t ON t.owner = b.id;
SELECT s.id, t.id FROM staff s LEFT JOIN tasks t ON t.owner = s.id AND hours = (SELECT max(hours) FROM tasks WHERE owner = s.id) ORDER BY 1, 2;
SELECT s.id, t.id FROM staff s LEFT JOIN tasks t ON t.owner = s.id AND NOT EXISTS (SELECT FROM tasks u WHERE u.owner = s.id AND u.id > t.id) ORDER BY 1, 2;
SELECT s.id, t.id FROM staff s JOIN tasks t ON EXISTS (SELECT FROM tasks u WHERE u.owner = s.id AND u.id = t.id + 1) ORDER BY 1, 2;

-- WITH
WITH RECURSIVE chain(id, depth, path) AS (SELECT id, 0, ARRAY[id] FROM staff WHERE boss IS NULL UNION ALL SELECT s.id, depth + 1, ARRAY[s.id, c.id] FROM staff s JOIN chain c ON s.boss = c.id) SELECT * FROM chain ORDER BY 1;
WITH RECURSIVE ring(n) AS (VALUES (0) UNION SELECT (n + 3) % 7 FROM ring) SELECT * FROM ring ORDER BY 1;
WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT * FROM endless LIMIT 4;
WITH RECURSIVE growth(n, amount) AS (SELECT 1, 100.0 UNION ALL SELECT n + 1, amount * 1.05 FROM growth WHERE n < 30) SELECT max(amount), count(*) FROM growth;
WITH RECURSIVE plain AS (SELECT 1 AS n UNION SELECT 2) SELECT * FROM plain ORDER BY 1;
WITH r AS (SELECT random() AS x) SELECT a.x = b.x, a.x = (SELECT x FROM r) FROM r a, r b;
WITH m AS MATERIALIZED (SELECT 1 AS x), n AS NOT MATERIALIZED (SELECT 2 AS y) SELECT * FROM m, n;

-- Stored views
CREATE VIEW everything AS WITH RECURSIVE c(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM c WHERE n < 3) SELECT n, g, o, "Big", t IS NULL AS gone FROM c, generate_series(1, n) WITH ORDINALITY s(g, o) LEFT JOIN (tasks t NATURAL JOIN staff) ON t.id = g, LATERAL (SELECT n = ANY (ARRAY[g]) AS "Big") l WHERE EXISTS (SELECT) ORDER BY n DESC FETCH FIRST 2 ROWS WITH TIES;
SELECT * FROM everything ORDER BY 1, 2;

-- What is computed for which rows
SELECT sum(10 / (id - 1)) FILTER (WHERE id > 1), array_agg(10 / (id - 1) ORDER BY id) FILTER (WHERE id > 1) FROM staff;
SELECT id, sum(10 / (id - 1)) FILTER (WHERE id > 1) OVER (ORDER BY id) FROM staff ORDER BY 1;
SELECT boss, sum(boss), (SELECT name FROM staff WHERE id = s.boss), (SELECT grouping(boss)) FROM staff s GROUP BY ROLLUP (boss) ORDER BY 4, 1;
SELECT count(DISTINCT (SELECT random() WHERE g = g)), count(DISTINCT (SELECT random() + g - g)) FROM generate_series(1, 20) g;
SELECT count(t.id) FROM (SELECT 1 + floor(random() * 2) AS pick FROM generate_series(1, 50)) r, LATERAL (SELECT id FROM tasks WHERE owner = pick LIMIT 1) t;
SELECT n::text, (SELECT max(n::text || id) FROM staff) FROM (VALUES (1.0), (1.00)) v(n) ORDER BY 1;
SELECT s.id, l.* FROM staff s, LATERAL (SELECT t.id AS t, b.id AS b FROM tasks t RIGHT JOIN staff b ON t.owner = b.id AND hours > s.id * 2) l WHERE s.id > 3 ORDER BY 1, 2, 3;
SELECT u.id, hours FROM staff JOIN tasks USING (id) AS u ORDER BY 1;
SELECT id, CASE WHEN (SELECT count(*) FROM tasks WHERE owner = s.id) = 1 THEN (SELECT hours FROM tasks WHERE owner = s.id) ELSE -1.5 END FROM staff s ORDER BY 1;
SELECT id, CASE id WHEN 1 THEN 0 ELSE CASE WHEN id < 5 THEN (SELECT hours FROM tasks WHERE owner = s.id) + (SELECT 10 / (s.id - 1)) END END FROM staff s ORDER BY 1;
SELECT CASE WHEN id > 9 THEN (SELECT hours FROM tasks) ELSE 1 END FROM staff;
SELECT boss, CASE WHEN count(*) = 2 THEN 0 WHEN boss > 1 THEN (SELECT hours FROM tasks WHERE owner = boss) END FROM staff GROUP BY boss ORDER BY 1;
SELECT 1 left, 2 like, 3 by;
SELECT s.id, b.id, l.* FROM staff s, staff b, LATERAL (SELECT hours FROM tasks WHERE owner IN (s.id, b.id) ORDER BY 1 LIMIT 1) l, LATERAL (SELECT max(id) FROM tasks WHERE hours > l.hours) m WHERE s.boss = b.id AND s.name <> 'Cy' ORDER BY 1;
SELECT s.id, l.* FROM staff s LEFT JOIN LATERAL (SELECT count(*) + s.id AS n, array_agg(id ORDER BY id) FROM tasks WHERE owner = s.id) l ON true ORDER BY 1;

-- Recursive queries that read an enclosing query
SELECT id, (WITH RECURSIVE below AS (SELECT s.id UNION ALL SELECT b.id FROM staff b JOIN below ON b.boss = below.id) SELECT count(*) FROM below) FROM staff s ORDER BY 1;
SELECT id, n FROM staff, LATERAL (WITH RECURSIVE c(n) AS (VALUES (1) UNION SELECT n % boss + 1 FROM c) TABLE c) l ORDER BY 1, 2;
SELECT boss, ARRAY(WITH RECURSIVE c(n) AS (SELECT boss UNION ALL SELECT n - 1 FROM c WHERE n > 1) SELECT n FROM c ORDER BY n) FROM staff GROUP BY boss ORDER BY 1;
SELECT id, (SELECT sum((WITH RECURSIVE c(n) AS (SELECT t.id UNION ALL SELECT n + 1 FROM c WHERE n < s.id) SELECT count(*) FROM c)) FROM tasks t) FROM staff s ORDER BY 1;
WITH RECURSIVE walk(n, x) AS (SELECT 1, random() UNION ALL SELECT n + 1, x + random() FROM walk WHERE n < 4) SELECT count(*) FROM walk a NATURAL JOIN walk b;
SELECT "K" % 2 AS k, count(*) FROM (VALUES (1), (3)) v("K") GROUP BY k;
SELECT s.id, l.* FROM staff s, LATERAL (SELECT t.id AS t, g FROM tasks t FULL JOIN generate_series(s.boss, 7, s.id) g ON g = t.id) l WHERE s.id < 3 ORDER BY 1, 2, 3;
SELECT timestamptz '2024-01-01 10:00+02' AT LOCAL;
