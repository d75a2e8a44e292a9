-- One for each part of the engine that most queries use. Filters and arithmetic:
SELECT count() FROM t WHERE small BETWEEN 3 AND 12 AND large < 50000000000;
SELECT min(length(note)), count(note), uniqExact(small) FROM t WHERE tag = 'bb' AND gappy IS NOT NULL;
SELECT sum(large * small), avg(ratio), max(id + large), sum(price * (1 - price)) FROM t WHERE toDayOfMonth(day) != 2;
SELECT sum(noise), min(ratio * 2 + noise), countIf(ratio / 3 > 100) FROM t WHERE noise > 1000 OR small IN (1, 5, 9);
SELECT count(), max(line) FROM t WHERE line LIKE '%/1%' AND name != 'name 5' AND has(list, '7');
SELECT count() FROM t WHERE match(line, '/[a-c]+/[0-9]+a') OR line ILIKE '%FFF%';
SELECT * FROM t WHERE id IN (17, 50000) AND note LIKE '%1%' ORDER BY at;
-- Groups:
SELECT tag, toStartOfHour(at) AS hour, count(), max(large) FROM t WHERE small > 1 GROUP BY tag, hour ORDER BY hour DESC, tag LIMIT 5;
SELECT name, sum(price) AS total, avg(gappy), sum(CASE WHEN small > 9 THEN ratio ELSE 0 END) FROM t GROUP BY name ORDER BY total DESC LIMIT 5;
SELECT count(), sum(total) FROM (SELECT tag, name, large, sum(noise) AS total FROM t GROUP BY tag, name, large);
SELECT line, count() AS n FROM t GROUP BY line ORDER BY n DESC, line LIMIT 5;
SELECT small, count(DISTINCT medium), count(DISTINCT name), quantileExact(0.5)(noise) FROM t GROUP BY small;
-- Joins:
SELECT kind, sum(small) FROM t JOIN names ON medium = k WHERE kind < 4 GROUP BY kind ORDER BY kind;
SELECT max(label), count() FROM t LEFT JOIN names ON name = label;
SELECT count(), sum(n) FROM t JOIN (SELECT line AS other, count() AS n FROM t WHERE small > 30 GROUP BY line) AS d ON line = other;
-- Indexes beside the parts:
SELECT count(), max(id) FROM notes WHERE hasToken(body, 'Delay') OR hasToken(body, '123456');
SELECT count(), min(id) FROM notes WHERE body ILIKE '%with a delay%' AND match(body, 'a (Delay|Loss)');
-- Sorts and windows:
SELECT id, line FROM t ORDER BY noise DESC, id LIMIT 10;
SELECT id FROM t ORDER BY line, id LIMIT 3 OFFSET 20000;
SELECT max(n), sum(before) FROM (SELECT rank() OVER w AS n, lag(ratio) OVER w AS before FROM t WINDOW w AS (PARTITION BY name ORDER BY noise));
SELECT max(mean) FROM (SELECT avg(noise) OVER (PARTITION BY small ORDER BY id ROWS 9 PRECEDING) AS mean FROM t);
