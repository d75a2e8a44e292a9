"""Prints, for each way to read the table into pandas, the median of three times and a digest."""

import statistics
import sys
import time

import clickhouse_connect

host, port = sys.argv[1].split(":")
client = clickhouse_connect.get_client(host=host, port=int(port), compress=False)
QUERY = "SELECT * FROM f"

for read in (client.query_df, lambda sql: client.query_arrow(sql).to_pandas()):
    times = []
    for _ in range(3):
        frame = None
        start = time.perf_counter()
        frame = read(QUERY)
        times.append(1000 * (time.perf_counter() - start))
    print(statistics.median(times), frame.shape, frame["a"].sum(), frame["url"].str.len().sum())
