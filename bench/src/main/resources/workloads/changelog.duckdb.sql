-- count
SELECT count(*) FROM logs_postgresql;
-- lengths
SELECT count(*), min(strlen(column_values)), max(strlen(column_values)) FROM logs_postgresql WHERE table_name = 'pgbench_accounts';
-- per-table
SELECT schema_name, table_name, count(*) FROM logs_postgresql GROUP BY schema_name, table_name ORDER BY table_name;
-- latest
SELECT event_ts, xid, kind, table_name, column_names, column_values FROM logs_postgresql ORDER BY event_ts DESC, xid DESC, table_name LIMIT 5;
-- one-transaction
SELECT table_name, column_values FROM logs_postgresql WHERE xid = 1234567 ORDER BY table_name;
-- per-hour
SELECT date_trunc('hour', event_ts) AS hour, kind, count(*) FROM logs_postgresql GROUP BY hour, kind ORDER BY hour, kind;
-- lag
SELECT table_name, max(date_diff('second', event_ts, receive_ts)), round(avg(date_diff('second', event_ts, receive_ts)), 4) FROM logs_postgresql GROUP BY table_name ORDER BY table_name;
-- text-search
SELECT count(*) FROM logs_postgresql WHERE column_values LIKE '%"424242"%';
-- distinct-transactions
SELECT count(DISTINCT xid) FROM logs_postgresql;
-- busiest-values
SELECT column_values, count(*) AS n FROM logs_postgresql WHERE table_name = 'pgbench_branches' GROUP BY column_values ORDER BY n DESC, column_values LIMIT 10;
