package io.coppice.bench.generated;

import static io.coppice.bench.generated.Formula.Sort.DATE;
import static io.coppice.bench.generated.Formula.Sort.DECIMAL;
import static io.coppice.bench.generated.Formula.Sort.FLOAT;
import static io.coppice.bench.generated.Formula.Sort.INTEGER;
import static io.coppice.bench.generated.Formula.Sort.OTHER;
import static io.coppice.bench.generated.Formula.Sort.TEXT;
import static io.coppice.bench.generated.Formula.Sort.TIME;

import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/// Random values, conditions and aggregates over the table `g`. In a pattern, `#` stands for the
/// argument.
final class Formulas {
    private static final double ALL = 1e9;
    private static final List<Formula> COLUMNS =
            List.of(
                    new Formula("id", INTEGER, ALL),
                    new Formula("ts", TIME, ALL),
                    new Formula("dt", DATE, 3650),
                    new Formula("tiny", INTEGER, 7),
                    new Formula("small", INTEGER, 1000),
                    new Formula("mid", INTEGER, 1e5),
                    new Formula("big", INTEGER, ALL),
                    new Formula("skew", INTEGER, 1e6),
                    new Formula("gappy", INTEGER, 5e4),
                    new Formula("ratio", FLOAT, ALL),
                    new Formula("level", FLOAT, 1e5),
                    new Formula("short", FLOAT, 4096),
                    new Formula("price", DECIMAL, 1e6),
                    new Formula("amount", DECIMAL, ALL),
                    new Formula("tag", TEXT, 12),
                    new Formula("city", TEXT, 2000),
                    new Formula("who", TEXT, 2e5),
                    new Formula("line", TEXT, ALL),
                    new Formula("note", TEXT, 1e6),
                    new Formula("uid", OTHER, 5e5),
                    new Formula("length(tags)", INTEGER, 5),
                    new Formula("attrs['host']", TEXT, 500),
                    new Formula("{toInt32(attrs['code'])|attrs['code']::INT}", INTEGER, 5),
                    new Formula("{arrayStringConcat|array_to_string}(tags, ',')", TEXT, 1e6),
                    new Formula("{arraySum(nums)|coalesce(list_sum(nums), 0)}", INTEGER, 5000));

    /// @param call its text is a pattern, and its values the most that it gives
    private record Use(Formula.Sort takes, Formula call) {
        Use(Formula.Sort takes, String pattern, Formula.Sort gives, double values) {
            this(takes, new Formula(pattern, gives, values));
        }
    }

    private static final List<Use> FUNCTIONS =
            List.of(
                    new Use(INTEGER, "(# % 100)", INTEGER, 100),
                    new Use(INTEGER, "{intDiv(#, 7)|(# // 7)}", INTEGER, ALL),
                    new Use(INTEGER, "({toInt64(#)|#::BIGINT} * 3 + tiny)", INTEGER, ALL),
                    new Use(INTEGER, "coalesce(#, 0)", INTEGER, ALL),
                    new Use(INTEGER, "{toString(#)|#::VARCHAR}", TEXT, ALL),
                    new Use(INTEGER, "sqrt(#)", FLOAT, ALL),
                    new Use(
                            INTEGER,
                            "CASE WHEN # % 3 = 0 THEN 'low' WHEN # % 3 = 1 THEN tag ELSE 'high' END",
                            TEXT,
                            14),
                    new Use(FLOAT, "{toInt64(floor(#))|floor(#)::BIGINT}", INTEGER, 1e4),
                    new Use(FLOAT, "({toFloat64(#)|#::DOUBLE} * 1.5 + 2)", FLOAT, ALL),
                    new Use(FLOAT, "abs({toFloat64(#)|#::DOUBLE} - 500)", FLOAT, ALL),
                    new Use(DECIMAL, "(# * 3 + price)", DECIMAL, ALL),
                    new Use(DECIMAL, "{toInt64(floor(#))|floor(#)::BIGINT}", INTEGER, ALL),
                    new Use(TEXT, "{length|strlen}(#)", INTEGER, 50),
                    new Use(TEXT, "lower(#)", TEXT, ALL),
                    new Use(TEXT, "substring(#, 3, 7)", TEXT, 1e5),
                    new Use(TEXT, "concat(coalesce(#, ''), '/', tag)", TEXT, ALL),
                    new Use(TEXT, "replace(#, '1', 'one')", TEXT, ALL),
                    new Use(TEXT, "{position|strpos}(#, '7')", INTEGER, 50),
                    new Use(
                            TEXT,
                            "{splitByChar(' ', coalesce(#, ''))[1]|split_part(coalesce(#, ''), ' ', 1)}",
                            TEXT,
                            ALL),
                    new Use(
                            TEXT,
                            "{extract(coalesce(#, ''), '[0-9]+')|regexp_extract(coalesce(#, ''), '[0-9]+')}",
                            TEXT,
                            2e5),
                    new Use(DATE, "{toYear|year}(#)", INTEGER, 10),
                    new Use(DATE, "{toStartOfMonth(#)|date_trunc('month', #)::DATE}", DATE, 120),
                    new Use(DATE, "{toDayOfWeek|isodow}(#)", INTEGER, 7),
                    new Use(TIME, "{toHour|hour}(#)", INTEGER, 24),
                    new Use(TIME, "{toDate(#)|#::DATE}", DATE, 1000),
                    new Use(TIME, "{toStartOfMinute(#)|date_trunc('minute', #)}", TIME, 1e6),
                    new Use(TIME, "{formatDateTime|strftime}(#, '%Y-%m-%d %H')", TEXT, 2e4));

    private static final List<Use> AGGREGATES =
            List.of(
                    new Use(INTEGER, "sum(# % 1000000)", INTEGER, ALL),
                    new Use(INTEGER, "avg(# % 1000000)", FLOAT, ALL),
                    new Use(INTEGER, "max(#)", INTEGER, ALL),
                    new Use(INTEGER, "count(DISTINCT #)", INTEGER, ALL),
                    new Use(
                            INTEGER,
                            "{quantileExact(0.5)(#)|-quantile_disc(-(#)::BIGINT, 0.5)}",
                            INTEGER,
                            ALL),
                    new Use(
                            INTEGER,
                            "{length(groupArray(#))|length(list(coalesce(#, 0))) - count(*) + count(#)}",
                            INTEGER,
                            ALL),
                    new Use(FLOAT, "sum(#)", FLOAT, ALL),
                    new Use(FLOAT, "min(#)", FLOAT, ALL),
                    new Use(FLOAT, "{stddevPop(toFloat64(#))|stddev_pop(#)}", FLOAT, ALL),
                    new Use(FLOAT, "{argMax|arg_max}(#, id)", FLOAT, ALL),
                    new Use(DECIMAL, "sum(#)", DECIMAL, ALL),
                    new Use(DECIMAL, "avg(#)", FLOAT, ALL),
                    new Use(TEXT, "min(#)", TEXT, ALL),
                    new Use(TEXT, "count(DISTINCT #)", INTEGER, ALL),
                    new Use(TEXT, "{argMin|arg_min}(#, big)", TEXT, ALL),
                    new Use(DATE, "min(#)", DATE, ALL),
                    new Use(TIME, "max(#)", TIME, ALL),
                    new Use(OTHER, "count(DISTINCT #)", INTEGER, ALL));

    private static final List<String> CONDITIONS =
            List.of(
                    "tiny < 5",
                    "tiny = 3",
                    "small BETWEEN 100 AND 400",
                    "mid % 4 = 1",
                    "mid IN (5, 77, 1234, 40000, 99999)",
                    "skew > 100",
                    "gappy IS NULL",
                    "gappy < 20000",
                    "ratio > 900",
                    "level * 2 < ratio",
                    "price >= 2500.50",
                    "amount < 2000000000",
                    "dt >= '2021-03-01'",
                    "{toHour|hour}(ts) BETWEEN 9 AND 17",
                    "tag IN ('tag1', 'tag5', 'tag9')",
                    "tag != 'tag3'",
                    "city LIKE 'City 1%'",
                    "who LIKE '%@mail1%'",
                    "who > 'user-5'",
                    "line LIKE '%/cart/%'",
                    "line ILIKE '%timeout%'",
                    "line NOT LIKE 'GET%'",
                    "{match|regexp_matches}(line, 'v[12]/[a-z]+/[0-9]+7 ')",
                    "note < '4'",
                    "{has|list_contains}(tags, 't42')",
                    "{arrayExists(x -> x > 900, nums)|list_max(nums) > 900}",
                    "attrs['code'] = '500'");

    private final RandomGenerator random;

    Formulas(RandomGenerator random) {
        this.random = random;
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /// A column, or some functions of one.
    Formula value() {
        Formula formula = anyOf(COLUMNS);
        for (int depth = 0;
                depth < 2 && formula.sort() != OTHER && random.nextInt(3) == 0;
                depth++) {
            formula = applied(FUNCTIONS, formula);
        }
        return formula;
    }

    Formula value(Predicate<Formula> wanted) {
        return Stream.generate(this::value).filter(wanted).findFirst().orElseThrow();
    }

    Formula aggregate() {
        return switch (random.nextInt(8)) {
            case 0 -> new Formula("count(*)", INTEGER, ALL);
            case 1 -> new Formula("count(*) FILTER (WHERE " + condition() + ")", INTEGER, ALL);
            default -> applied(AGGREGATES, value());
        };
    }

    private Formula applied(List<Use> uses, Formula argument) {
        Formula call =
                anyOf(uses.stream().filter(use -> use.takes == argument.sort()).toList()).call;
        return new Formula(
                call.text().replace("#", argument.text()),
                call.sort(),
                Math.min(call.values(), argument.values()));
    }

    String condition() {
        return switch (random.nextInt(4)) {
            case 0 -> anyOf(CONDITIONS) + " AND " + anyOf(CONDITIONS);
            case 1 -> "(" + anyOf(CONDITIONS) + " OR " + anyOf(CONDITIONS) + ")";
            default -> anyOf(CONDITIONS);
        };
    }
}
