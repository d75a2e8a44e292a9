-- Version 4's encoding Prefixed: by itself, for a block's own strings, and in a dictionary.
CREATE TABLE keys (code String, seen Array(String), day String) ENGINE = MergeTree ORDER BY code;
INSERT INTO keys SELECT concat('order-', toString(100000 + number * 7)), [toString(toDateTime(1700000000 + intDiv(number, 3), 'UTC'))], toString(toDate('2024-01-01') + intDiv(number, 5)) FROM numbers(1000);
OPTIMIZE TABLE keys FINAL;
