-- Statements that change rows.
CREATE TABLE stock (id int PRIMARY KEY, name varchar(5) NOT NULL DEFAULT 'new', price numeric(6,2), since date, sold bool, tags text[]);
INSERT INTO stock VALUES (1, 'pen', 1.005, 'Jan 5 2024', 'yes', '{a,"b c"}'), (2.5, DEFAULT, '7', '2024-02-29'::date + 1, NULL, ARRAY['x']);
INSERT INTO stock VALUES (4);
INSERT INTO stock (id, price) VALUES (7 / 2 + 2, (SELECT max(price) FROM stock)) RETURNING *;
INSERT INTO stock VALUES (6, 'too long');
INSERT INTO stock VALUES (6, NULL);
INSERT INTO stock VALUES (6, 'a', 99999);
INSERT INTO stock (id, name) VALUES (6);
INSERT INTO stock VALUES ('6.0');
INSERT INTO stock DEFAULT VALUES;
INSERT INTO stock SELECT 6, 'ink' RETURNING id, stock.name, price IS NULL AS free;
INSERT INTO stock AS s VALUES (6, 'dye') ON CONFLICT (id) DO UPDATE SET name = excluded.name RETURNING s.name;
INSERT INTO stock VALUES (6) ON CONFLICT DO NOTHING RETURNING id;
INSERT INTO stock VALUES (7) RETURNING 1 / (id - 7);
WITH more AS (SELECT 8 AS id) INSERT INTO stock (id, sold) SELECT id, 't' FROM more;
INSERT INTO stock VALUES (10, 'a', 1.555, '2024-01-01', 't'), (11, 'b     ', 2, '20240102', 'off'), (12, 3, '3.5', NULL, true), (13, 1.50, 1e2, 'epoch', 'f'), (14, 'e', -1, DEFAULT, NULL), (15, 'f', 0.004, NULL, NULL), (16.5, 'g', 7, NULL, NULL), ('18', 'h', 8, NULL, NULL);
SELECT * FROM stock ORDER BY id;
CREATE TABLE notes (n int DEFAULT 3, t text);
INSERT INTO notes DEFAULT VALUES RETURNING *;

CREATE TABLE moves (id int, amount int);
INSERT INTO moves VALUES (1, 5), (1, 5), (3, -1), (20, 2), (NULL, 9);
UPDATE stock s SET price = price + m.amount FROM moves m WHERE m.id = s.id;
UPDATE stock SET (name, price) = ('box', DEFAULT) WHERE id = 4 RETURNING name, old.name, new.price;
UPDATE stock SET (price, sold) = (SELECT sum(amount), count(*) > 1 FROM moves WHERE moves.id = stock.id) WHERE id < 5;
UPDATE stock SET id = id + 100 WHERE id > 9 AND NOT EXISTS (SELECT FROM moves WHERE id = stock.id);
UPDATE stock SET id = 1 WHERE id = 3 RETURNING id;
UPDATE stock SET name = NULL WHERE id = 3 RETURNING id;
UPDATE stock SET name = NULL WHERE id = 333 RETURNING id;
SELECT * FROM stock ORDER BY id;
DELETE FROM stock WHERE id NOT IN (SELECT id FROM moves);
DELETE FROM stock USING moves m WHERE m.id = stock.id AND amount < 0 RETURNING *;
WITH old AS (SELECT 112 AS id) DELETE FROM stock WHERE id > (SELECT id FROM old);
SELECT * FROM stock ORDER BY id;

MERGE INTO stock s USING moves m ON m.id = s.id WHEN MATCHED THEN DELETE;
MERGE INTO stock s USING (SELECT id, sum(amount) AS amount FROM moves WHERE id IS NOT NULL GROUP BY id) m ON m.id = s.id
    WHEN MATCHED AND amount = 0 THEN DELETE
    WHEN MATCHED THEN UPDATE SET price = price + amount
    WHEN NOT MATCHED AND amount < 0 THEN DO NOTHING
    WHEN NOT MATCHED THEN INSERT (id, price) VALUES (id, amount)
    WHEN NOT MATCHED BY SOURCE AND id > 8 THEN DELETE;
MERGE INTO stock USING (VALUES (30)) v(k) ON k = id WHEN NOT MATCHED THEN INSERT VALUES (k) RETURNING merge_action(), *;
MERGE INTO stock USING (VALUES (31), (31)) v(k) ON k = id WHEN NOT MATCHED THEN INSERT VALUES (k);
SELECT * FROM stock ORDER BY id;
