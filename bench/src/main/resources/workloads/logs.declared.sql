-- The best indexes and projections that we found for ClickHouse. It builds by_client only if that reads all of doc.
ALTER TABLE logs
    ADD INDEX by_trace trace TYPE bloom_filter(0.001) GRANULARITY 1,
    ADD INDEX by_user user TYPE bloom_filter(0.001) GRANULARITY 1,
    ADD INDEX by_word body TYPE text(tokenizer = 'splitByNonAlpha'),
    ADD INDEX by_gram body TYPE ngrambf_v1(4, 16384, 2, 0) GRANULARITY 1,
    ADD INDEX by_tag tags TYPE bloom_filter(0.001) GRANULARITY 1,
    ADD INDEX by_release mapValues(attrs) TYPE bloom_filter(0.001) GRANULARITY 1,
    ADD INDEX by_day toDate(toDateTime(logged_at, 'UTC')) TYPE minmax GRANULARITY 1,
    ADD INDEX by_order doc.order.id::Int64 TYPE minmax GRANULARITY 1,
    ADD INDEX by_status doc.status::Int64 TYPE minmax GRANULARITY 1,
    ADD INDEX by_fraud JSONAllPaths(doc) TYPE bloom_filter(0.001) GRANULARITY 1,
    ADD PROJECTION last_of_each (SELECT service, max(ts) GROUP BY service),
    ADD PROJECTION extremes (SELECT min(toStartOfHour(ts)), max(toYYYYMMDD(ts))),
    ADD PROJECTION by_client (SELECT doc.client.name::String, count(), sum(doc.order.total::Int64), count(doc) GROUP BY doc.client.name::String),
    ADD PROJECTION dashboard (SELECT toDate(ts), service, count(), uniqExact(attrs['region']) GROUP BY toDate(ts), service);
