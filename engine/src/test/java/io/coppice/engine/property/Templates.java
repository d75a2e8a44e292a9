package io.coppice.engine.property;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/// The calls and constants from which expressions are made. A hole names a [Family], or a list of
/// constants. To put a function under test, add it here.
final class Templates {
    private Templates() {}

    /// Calls that mean the same in ClickHouse, by the family of their result.
    static final Map<Family, List<String>> SHARED =
            Map.of(
                    Family.INTEGER,
                            split(
                                    """
                                    ({integer} + {integer}); ({integer} - {integer}); ({integer} * {integer}); ({integer} + {small})
                                    ({small} - {integer}); ({integer} * {small}); negate({integer}); abs({integer}); sign({number})
                                    (toInt64({integer}) % {divisor}); intDiv(toInt64({integer}), {divisor}); (toUInt32({integer}) % {count})
                                    intDivOrZero(toInt32({integer}), toInt64({integer})); moduloOrZero(toInt32({integer}), toInt16({integer}))
                                    toInt8({integer}); toUInt8({integer}); toInt16({integer}); toUInt16({integer}); toInt32({integer})
                                    toUInt32({integer}); toInt64({integer}); toUInt64({integer}); toInt32OrNull({text}); toInt64OrZero({text})
                                    bitAnd({integer}, {count}); bitOr({integer}, {integer}); bitXor({integer}, {small}); bitNot({integer})
                                    bitShiftRight({integer}, {bit}); bitShiftLeft({integer}, {bit}); intHash32({integer})
                                    least(toInt64({integer}), toInt32({integer})); greatest(toInt16({integer}), {small})
                                    if({condition}, toInt64({integer}), {small}); coalesce(toInt64({integer}), {small}); nullIf({integer}, {small})
                                    CASE WHEN {condition} THEN toInt32({integer}) WHEN {condition} THEN {small} END
                                    length({text}); lengthUTF8(toString({integer})); position({text}, {needle}); length({numbers}); length({texts})
                                    arrayElement({numbers}, {position}); indexOf({numbers}, {small}); toInt8({enum})
                                    toYear({moment}); toMonth({moment}); toQuarter({moment}); toDayOfMonth({moment}); toDayOfWeek({moment})
                                    toDayOfYear({moment}); toISOWeek({moment}); toISOYear({moment}); toYYYYMM({moment}); toYYYYMMDD({moment})
                                    toHour({time}); toHour({time}, {zone}); toMinute({time}); toSecond({time}); toUnixTimestamp({time})
                                    toWeek({moment}, {week mode}); toYearWeek({moment}, {week mode}); age({unit}, {time}, {time}, {zone})
                                    age('month', {date}, {date}); age('year', {date}, {date}); toRelativeMonthNum({moment}); toRelativeWeekNum({moment}); toRelativeHourNum({time}, {zone})
                                    cityHash64({text}); sipHash64({integer}, {text}); xxHash64({moment}, {uuid})
                                    murmurHash2_64({text}, {integer}); murmurHash3_32({text}); xxHash32({text}); halfMD5({text}); farmFingerprint64({text}, {integer})
                                    CRC32({text}); javaHash({text}); countSubstrings({text}, {needle}); editDistance({text}, {needle}); isValidUTF8({text})
                                    multiSearchFirstPosition({text}, [{needle}, {needle}]); countEqual({numbers}, {small}); reinterpretAsUInt32({text})
                                    timezoneOffset({time}); toDaysSinceYearZero({date}); roundDuration({integer}); bitRotateLeft({integer}, {bit})
                                    toYYYYMMDDhhmmss({time}); dateDiff({long unit}, {date}, {date}); dateDiff({unit}, {time}, {time}, {zone})\
                                    """),
                    Family.FLOAT,
                            split(
                                    """
                                    ({float} + {float}); ({float} - {integer}); ({float} * {float}); ({float} * {real}); ({float} / {float})
                                    ({integer} / {integer}); ({real} / {float}); ({integer} / {divisor}); ({integer} + {real}); negate({float})
                                    abs({float}); floor({float}); ceil({float}); round({float}); trunc({float}); sqrt({float}); sqrt({integer})
                                    toFloat64({integer}); toFloat32({integer}); toFloat32({float}); toFloat64OrNull({text})
                                    if({condition}, {float}, {float}); ifNull({float}, {real}); ifNotFinite(toFloat64({float}), {real})\
                                    """),
                    Family.DECIMAL,
                            split(
                                    """
                                    negate({decimal}); abs({decimal}); round(toDecimal128({decimal}, 10), {digits})
                                    floor(toDecimal128({decimal}, 4)); ceil(toDecimal128({decimal}, 2), {digits})
                                    (toDecimal128({decimal}, 10) + {decimal}); (toDecimal128({decimal}, 4) - {small}); (toDecimal128({decimal}, 2) * {small})
                                    toDecimal64(toInt32({integer}), 3); if({condition}, d18, {small})\
                                    """),
                    Family.TEXT,
                            split(
                                    """
                                    lower({text}); upper({text}); concat({text}, {text}); concat({needle}, {text}); concat({text}, {needle})
                                    substring({text}, {position}); substring({text}, {position}, {count}); left({text}, {count}); right({text}, {count})
                                    trimBoth({text}); trimLeft({text}); reverse({text}); replaceAll({text}, {needle}, {needle}); hex({text})
                                    leftPad({text}, {count}, '0'); rightPad({text}, {count}); toString({integer}); toString({moment}); toString({decimal})
                                    toString({enum}); toString({uuid}); formatDateTime({time}, {format}); formatDateTime({time}, {format}, {zone})
                                    if({condition}, {text}, {needle}); coalesce({text}, {text}); nullIf({text}, {needle}); least({text}, {text})
                                    arrayElement({texts}, {position}); arrayStringConcat({texts}, ',')
                                    formatReadableSize({integer}); monthName({time}); dateName('weekday', {moment})
                                    base64Encode({text}); base58Encode({text}); hex(MD5({text})); bin({text}); encodeURLComponent({text}); decodeURLComponent({text})
                                    toValidUTF8({text}); path({text}); domain({text}); initcap({text}); substringIndex({text}, 'a', {small}); overlay({text}, {needle}, {count})
                                    arrayStringConcat(tokens({text}), ','); toString(arrayEnumerateUniq({numbers})); toString(arrayRotateLeft({numbers}, {small}))\
                                    """),
                    Family.DATE,
                            split(
                                    """
                                    toDate({time}); toDate({time}, {zone}); toDate32({moment}); toStartOfMonth({moment}); toStartOfYear({moment})
                                    toStartOfQuarter({moment}); toMonday({moment}); toStartOfWeek({moment}); toLastDayOfMonth({moment})
                                    ({date} + {count}); addDays({date}, {count}); addMonths({date}, {count}); ({date} + INTERVAL 1 YEAR)
                                    if({condition}, {date}, {date}); greatest({date}, {date})\
                                    """),
                    Family.TIME,
                            split(
                                    """
                                    toStartOfDay({moment}); toStartOfHour({time}, 'America/New_York'); toStartOfMinute({time}); toStartOfFifteenMinutes({time})
                                    toStartOfInterval({time}, INTERVAL {count} MINUTE); dateTrunc('hour', {time}, 'Asia/Kathmandu'); toTimeZone({time}, {zone})
                                    toDateTime({moment}); toDateTime64({time}, 3); addHours({time}, {small}); addSeconds({time}, {small})
                                    ({time} + INTERVAL 1 DAY); addMonths({time}, {count}); ({time} - INTERVAL 30 MINUTE)\
                                    """),
                    Family.CONDITION,
                            split(
                                    """
                                                        ({stored text} LIKE {counting pattern}); ({stored text} ILIKE {counting pattern})
                                    ({text} LIKE {pattern}); ({text} NOT LIKE {pattern}); ({text} ILIKE {pattern}); match({text}, {regex})
                                                        startsWith({text}, {needle}); endsWith({text}, {needle}); hasToken({text}, {token}); empty({text}); notEmpty({texts})
                                                        has({numbers}, {small}); has({texts}, {needle}); isNaN({float}); isFinite({float}); isInfinite({float})
                                                        ({integer} {relation} {integer}); ({integer} {relation} {float}); ({float} {relation} {float})
                                                        ({decimal} {relation} {decimal}); ({decimal} {relation} {small}); ({text} {relation} {text}); ({text} {relation} {needle})
                                                        ({date} {relation} {date}); ({time} {relation} {time}); ({date} {relation} {day}); ({time} {relation} {instant})
                                                        ({integer} {relation} {limit}); ({integer} {relation} {real}); ({float} {relation} {real}); ({enum} {relation} {label})
                                                        ({integer} IN ({small}, {small}, {limit})); ({integer} NOT IN ({small}, {count})); ({text} IN ({needle}, {needle}))
                                                        ({text} NOT IN ({needle}, {token})); ({date} IN ({day}, {day})); ({enum} IN ({label}, {label}))\
                                    """));

    /// Calls that often fail, or on which ClickHouse differs as docs/functions.md lists, or whose
    /// last digit depends on the mathematics library.
    static final Map<Family, List<String>> OWN =
            Map.of(
                    Family.INTEGER,
                            split(
                                    """
                                    ({integer} % {integer}); ({integer} % {divisor}); intDiv({integer}, {integer}); intDiv({integer}, {divisor})
                                    toInt32({float}); toUInt8({float}); toInt64({decimal}); toInt32({text}); positiveModulo({integer}, {count})
                                    {map}[{needle}]; length({map}); toInt32({ipv4}); tupleElement({tuple}, 'x'); mapValues({map})[{position}]
                                    round({integer}, -1); toUInt16({date}); toUInt32({time}); dateDiff({unit}, {moment}, {moment})\
                                    """),
                    Family.FLOAT,
                            split(
                                    """
                                    exp({float}); log({float}); sin({float}); cos({integer}); pow({float}, {small}); atan({float}); ({float} % {real})
                                    least({float}, {float}); greatest({float}, {real}); round({float}, {digits}); toFloat64({decimal})\
                                    """),
                    Family.DECIMAL,
                            split(
                                    """
                                    ({decimal} * {decimal}); ({decimal} + {integer}); ({decimal} % {divisor}); toDecimal32({float}, 2)
                                    if({condition}, {decimal}, {decimal}); round({decimal}, {digits}); trunc({decimal})
                                    ({decimal} / {divisor}); ({decimal} / {decimal}); ({decimal} * {real}); CAST({float} AS numeric(12, 2)); CAST({decimal} AS numeric(20, 1))\
                                    """),
                    Family.TEXT,
                            split(
                                    "toString({float}); lowerUTF8({text}); upperUTF8({text}); substringUTF8({text}, {position}, {count})"),
                    Family.DATE,
                            split(
                                    "({date} - {integer}); addYears({date}, {small}); toDate({integer}); toDateOrNull({text})"),
                    Family.TIME,
                            split(
                                    "toStartOfHour({time}); ({time} + {integer}); toDateTime({integer}); addDays({time}, {small}); toStartOfInterval({time}, INTERVAL {count} HOUR)"),
                    Family.CONDITION,
                            split(
                                    """
                                    ({text} LIKE {counting pattern}); ({float} IN ({real}, {real})); ({moment} {relation} {moment}); ({date} {relation} {instant})
                                    isIPAddressInRange({ipv4}, '10.0.0.0/8'); isIPAddressInRange({ipv6}, '8000::/1'); ({ipv4} {relation} {ipv6}); mapContains({map}, {needle})
                                    hasAny({texts}, [{needle}, {needle}]); hasAll({numbers}, [{small}]); has({numbers}, {integer}); has(tupleElement({tuple}, 'l'), {real})
                                    (tupleElement({tuple}, 'x') {relation} {small}); (tupleElement({tuple}, 's') {relation} {needle}); isNull(tupleElement({tuple}, 's'))
                                    ({decimal} {relation} {real}); ({decimal} {relation} {integer}); ({integer} IN ({small}, NULL))
                                    ({integer} NOT IN ({small}, NULL)); (({integer}, {text}) {relation} ({small}, {needle}))\
                                    """));

    static final Map<String, List<String>> CONSTANTS =
            Map.ofEntries(
                    constants("small", "-128; -7; -2; -1; 0; 1; 2; 3; 7; 100; 255"),
                    constants("divisor", "-3; 2; 3; 7; 10; 16; 1000"),
                    constants("count", "1; 2; 3; 5; 12; 70"),
                    constants("week mode", "0; 1; 2; 3; 4; 5; 6; 7; 8; 9"),
                    constants("bit", "0; 1; 3; 7"),
                    constants("digits", "-1; 0; 1"),
                    constants("position", "-2; -1; 1; 2; 3; 64; 78"),
                    constants(
                            "limit",
                            """
                            -9223372036854775808; -2147483649; -129; -1; 0; 127; 128; 256; 65536; 2147483647; 4294967296
                            9007199254740993; 9223372036854775807; 9223372036854775808; 18446744073709551615\
                            """),
                    constants(
                            "real",
                            "-inf; -1e19; -1.5; -0.0; 0.0; 0.1; 0.5; 1.0; 2.5; 255.5; 9007199254740992.0; 1e300; inf; nan"),
                    constants("relation", "=; !=; <; <=; >; >="),
                    constants(
                            "needle",
                            "''; 'a'; 'ab'; 'abc'; 'b'; '1'; 'é'; '日本'; 'GET'; 'error'; 'z'; 'https://'; '"
                                    + AwkwardColumn.LONG_PREFIX
                                    + "a'"),
                    constants("token", "'error'; 'abc'; 'ok'; 'a'; '10'; 'example'; 'ERROR'"),
                    constants(
                            "pattern",
                            """
                            ''; '%'; 'a%'; 'ab%'; 'a\\\\%'; 'a\\\\_%'; '%b%'; '%c'; 'é%'; '%error%'; '% error %'; 'abc'
                            '2023-1%'; '-%'; 'https://example.org/a%'; '\
                            """
                                    + AwkwardColumn.LONG_PREFIX
                                    + "1%'"),
                    constants(
                            "regex",
                            "'^a'; '^ab?'; '^a|z'; '^(ab|ba)'; 'c$'; '^[0-9]+$'; '^ab*c'; '(?i)^a'; 'err.r'; '^https://ex.*/1'; '^$'"),
                    constants("counting pattern", "'_'; '__'; 'a_c'; '日_%'; '%/1_'"),
                    constants("label", "'a'; 'ab'; 'b'; 'c'; 'z'"),
                    constants(
                            "zone",
                            "'UTC'; 'America/New_York'; 'Europe/London'; 'Australia/Lord_Howe'; 'Asia/Kathmandu'"),
                    constants("unit", "'second'; 'minute'; 'hour'; 'day'; 'month'"),
                    constants("long unit", "'day'; 'week'; 'month'; 'quarter'; 'year'"),
                    constants("format", "'%Y-%m-%d'; '%Y-%m'; '%H:%i'; '%F %T'; '%d/%m'; '%j'"),
                    constants(
                            "day",
                            "'1971-01-01'; '2021-01-01'; '2023-03-26'; '2023-12-31'; '2024-01-01'; '2024-02-29'; '2100-01-01'"),
                    constants(
                            "instant",
                            "'2000-02-29 00:00:00'; '2023-03-12 03:00:00'; '2023-11-05 02:00:00'; '2023-12-31 23:59:59'; '2024-01-01 00:00:00'"));

    private static Map.Entry<String, List<String>> constants(String name, String text) {
        return Map.entry(name, split(text));
    }

    static List<String> split(String text) {
        return Arrays.stream(text.split("[;\n]")).map(String::strip).toList();
    }
}
