-- Frames, and window functions whose arguments vary.
CREATE TABLE marks (id int, k int, x float8, n numeric, day date, at timestamptz, t time, span interval);
INSERT INTO marks SELECT g, nullif(g / 3, 2), CASE g WHEN 4 THEN 'NaN' WHEN 5 THEN NULL ELSE g / 4.0::float8 END, CASE g WHEN 7 THEN 'NaN' ELSE g / 2 * 1.5 END, date '2024-01-28' + g * g, timestamptz '2024-03-01' + g * interval '7 hours', time '00:10' + g * interval '130 minutes', g * interval '11 days' FROM generate_series(0, 10) g;
SELECT id, sum(id) OVER w, count(*) OVER w, array_agg(id) OVER w, first_value(id) OVER w, last_value(id) OVER w, nth_value(id, 3) OVER w FROM marks WINDOW w AS (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) ORDER BY 1;
SELECT id, sum(id) OVER w, max(n) OVER w, first_value(k) OVER w, last_value(k) OVER w FROM marks WINDOW w AS (ORDER BY k GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE GROUP) ORDER BY 1;
SELECT id, avg(id) OVER w, nth_value(k, 2) OVER w FROM marks WINDOW w AS (ORDER BY k RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING EXCLUDE TIES) ORDER BY 1;
SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING EXCLUDE TIES), sum(id) OVER (ORDER BY id ROWS 1 PRECEDING EXCLUDE NO OTHERS) FROM marks ORDER BY 1;
SELECT sum(s) FROM (SELECT sum(g) OVER (ORDER BY g / 7 RANGE UNBOUNDED PRECEDING EXCLUDE GROUP) AS s FROM generate_series(1, 2000) g) sums;
SELECT id, count(*) OVER (ORDER BY day RANGE '1 month' PRECEDING), count(*) OVER (ORDER BY at DESC RANGE BETWEEN interval '1 day' PRECEDING AND '7 hours' FOLLOWING), count(*) OVER (ORDER BY t RANGE BETWEEN '5 hours' PRECEDING AND '5 hours' FOLLOWING), count(*) OVER (ORDER BY span RANGE '1 month' PRECEDING) FROM marks ORDER BY 1;
SELECT id, sum(id) OVER (ORDER BY n RANGE BETWEEN 1.5 PRECEDING AND 2 FOLLOWING), sum(id) OVER (ORDER BY x RANGE 0.5 PRECEDING), sum(id) OVER (ORDER BY x NULLS FIRST RANGE 1 PRECEDING), sum(id) OVER (ORDER BY x DESC NULLS LAST RANGE 0.25 PRECEDING), sum(id) OVER (ORDER BY k RANGE '1' PRECEDING) FROM marks ORDER BY 1;
SELECT count(*) OVER (ORDER BY day RANGE '-1 day' PRECEDING) FROM marks;
SELECT id, lag(id, k) OVER w, lead(id, k - 2, -1) OVER w, lag(id, -1) OVER w, lag(id, NULL, 0) OVER w, nth_value(id, k + 1) OVER w, ntile(NULL) OVER w, ntile(id + 3) OVER w FROM marks WINDOW w AS (ORDER BY id) ORDER BY 1;
SELECT nth_value(id, k) OVER (ORDER BY id) FROM marks;
SELECT ntile(0) OVER () FROM marks;
SELECT id FROM marks ORDER BY k USING >, id USING <;
