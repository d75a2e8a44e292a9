-- What version 4 adds: the encodings Scaled, Patched, Indexed, FSST and Mixed, and inner streams that lie apart.
CREATE TABLE dense (id Int32, whole DateTime64(6, 'UTC'), spiky Int64, few UInt64, ratio Float64, text String, skewed Nullable(String), m Map(String, Int32), t Tuple(x Int64, l Array(String))) ENGINE = MergeTree ORDER BY id;
INSERT INTO dense SELECT number, toDateTime64('2024-01-01 00:00:00', 6, 'UTC') + toIntervalSecond(h % 16), if(h % 200 = 0, h % 1000000007, h % 4), intHash64(h % 5), (h % 7) / 7,
    if(number < 3000, concat(['alpha ', 'beta ', 'gamma '][1 + h % 3], toString(h % 9973), [' north', ' south', ' östlich'][1 + intDiv(h, 7) % 3], toString(h % 997), ' of the river'), toString(number)),
    multiIf(h % 50 = 1, NULL, h % 3 = 0, concat('common', toString(h % 4)), toString(number)), map(concat('k', toString(h % 2)), 1), (number, if(h % 9 = 0, ['a', 'b'], []))
FROM (SELECT number, intHash64(number) AS h FROM numbers(16384));
OPTIMIZE TABLE dense FINAL;
