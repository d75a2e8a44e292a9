package io.coppice.embedded;

import io.coppice.core.text.TextBuffer;
import io.coppice.sql.parse.Placeholders;
import io.coppice.sql.syntax.Quoting;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// Writes Java's values as SQL's literals.
final class SqlValues {
    private static final DateTimeFormatter LOCAL_TIME =
            new DateTimeFormatterBuilder()
                    .appendPattern("uuuu-MM-dd HH:mm:ss")
                    .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
                    .toFormatter(Locale.ROOT);

    private SqlValues() {}

    /// The statement with a value for each `?`.
    static String fill(String sql, List<@Nullable Object> values) {
        if (values.isEmpty()) {
            return sql;
        }
        Placeholders places = Placeholders.in(sql);
        if (places.count() != values.size()) {
            throw new IllegalArgumentException(
                    "The statement takes " + places.count() + " values, not " + values.size());
        }
        return places.filled(place -> {
            TextBuffer literal = new TextBuffer();
            write(values.get(place), !places.isWholeField(place), literal);
            return literal.toString();
        });
    }

    /// Writes one literal.
    ///
    /// @param typed whether it must tell its own type, which in a row of VALUES its column does
    static void write(@Nullable Object value, boolean typed, TextBuffer out) {
        switch (value) {
            case null -> out.append("NULL");
            case Boolean truth -> out.append(truth.toString());
            case Byte _, Short _, Integer _, Long _, BigInteger _ ->
                    number(value.toString(), typed, out);
            case Float _, Double _ ->
                    number(
                            value.toString().replace("NaN", "nan").replace("Infinity", "inf"),
                            typed,
                            out);
            case BigDecimal decimal when typed ->
                    text(
                            decimal.toPlainString(),
                            "Decimal(38, " + Math.max(0, decimal.scale()) + ")",
                            out);
            case BigDecimal decimal -> out.append(decimal.toPlainString());
            case CharSequence _, Character _ -> text(value.toString(), null, out);
            case byte[] bytes -> {
                out.append('\'');
                for (byte each : bytes) {
                    out.append("\\x").append(HexFormat.of().toHexDigits(each));
                }
                out.append('\'');
            }
            case UUID id -> text(id.toString(), typed ? "UUID" : null, out);
            case LocalDate day -> text(day.toString(), typed ? "date" : null, out);
            case LocalDateTime time ->
                    text(LOCAL_TIME.format(time), typed ? timeType(time) : null, out);
            case Instant time -> text(time.toString(), typed ? timeType(time) : null, out);
            case OffsetDateTime time -> write(time.toInstant(), typed, out);
            case ZonedDateTime time -> write(time.toInstant(), typed, out);
            case Object[] array -> write(Arrays.asList(array), typed, out);
            case Collection<?> items -> {
                out.append('[');
                String separator = "";
                for (Object item : items) {
                    write(item, typed, out.append(separator));
                    separator = ", ";
                }
                out.append(']');
            }
            case Map<?, ?> pairs -> {
                out.append(typed ? "map(" : "{");
                String separator = "";
                for (Map.Entry<?, ?> pair : pairs.entrySet()) {
                    write(pair.getKey(), typed, out.append(separator));
                    write(pair.getValue(), typed, out.append(typed ? ',' : ':'));
                    separator = ", ";
                }
                out.append(typed ? ')' : '}');
            }
            default ->
                    throw new IllegalArgumentException(
                            "SQL has no type for a " + value.getClass().getName());
        }
    }

    private static String timeType(TemporalAccessor time) {
        return time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0 ? "timestamp" : "DateTime64(9)";
    }

    // Brackets keep a sign from joining a minus before it, which would start a comment.
    private static void number(String digits, boolean typed, TextBuffer out) {
        out.append(typed && digits.startsWith("-") ? "(" + digits + ")" : digits);
    }

    private static void text(String text, @Nullable String type, TextBuffer out) {
        out.append(
                type == null
                        ? Quoting.string(text)
                        : "CAST(" + Quoting.string(text) + " AS " + type + ")");
    }
}
