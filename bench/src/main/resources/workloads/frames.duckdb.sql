-- median
SELECT round(sum(m))::BIGINT FROM (SELECT a, few, -quantile_disc(-x, 0.5) AS m FROM f GROUP BY a, few);
-- all-keys
SELECT count(), round(sum(s))::BIGINT FROM (SELECT few, many, a, b, sum(x) AS s FROM f GROUP BY few, many, a, b);
-- two-distincts
SELECT few, count(DISTINCT b), count(DISTINCT many) FROM f GROUP BY few ORDER BY few;
-- top-2-per-group
SELECT round(sum(x))::BIGINT FROM (SELECT x, row_number() OVER (PARTITION BY b ORDER BY x DESC) AS n FROM f) WHERE n <= 2;
-- moving-average
SELECT round(max(m), 3) FROM (SELECT avg(x) OVER (PARTITION BY a ORDER BY id ROWS BETWEEN 99 PRECEDING AND CURRENT ROW) AS m FROM f);
-- lag
SELECT round(sum(abs(x - p)))::BIGINT FROM (SELECT x, lag(x) OVER (PARTITION BY many ORDER BY seen, id) AS p FROM f) WHERE p > 0;
-- sort-numbers
SELECT id FROM f ORDER BY x, id LIMIT 3 OFFSET 900000;
-- sort-text
SELECT id FROM f ORDER BY url, id LIMIT 3 OFFSET 500000;
-- text-join
SELECT count(), sum(n) FROM f JOIN (SELECT url AS link, count() AS n FROM f WHERE a < 30 GROUP BY url) AS t ON url = link;
-- top-text
SELECT url, count() AS n FROM f GROUP BY url ORDER BY n DESC, url LIMIT 10;
-- regular-expression
SELECT count() FROM f WHERE regexp_matches(url, 'for[a-z]+/.*id=[0-9]{3}&');
-- replace-with-group
SELECT regexp_replace(url, '^http://(?:www\.)?([^/]+)/.*$', '\1') AS host, count() AS n FROM f GROUP BY host ORDER BY n DESC, host LIMIT 10;
-- any-case
SELECT count() FROM f WHERE url ILIKE '%SEARCHER%';
-- many-sums
SELECT sum(a), sum(a + 1), sum(a + 2), sum(a + 3), sum(a * 2), sum(a * 3), sum(a - 1), sum(a - 2), sum(b + 1), sum(b + 2), sum(b * 5), sum(b - 7) FROM f;
-- cube
SELECT count(), round(sum(s))::BIGINT FROM (SELECT few, a, sum(x) AS s FROM f GROUP BY CUBE (few, a));
-- shared-subquery
WITH g AS (SELECT b, sum(price) AS s FROM f GROUP BY b) SELECT count() FROM g AS l JOIN g AS r ON l.b = r.b + 1 JOIN g AS m ON m.b = r.b + 2 WHERE l.s > r.s AND m.s > l.s;
