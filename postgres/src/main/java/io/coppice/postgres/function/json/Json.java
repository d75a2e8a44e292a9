package io.coppice.postgres.function.json;

import static io.coppice.core.text.JsonText.ABSENT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Row;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// A `jsonb` value as a tree, for the routines that change one or run a path over it. The others
/// read its text in place.
sealed interface Json {
    /// Shorter keys come first.
    Comparator<String> KEY_ORDER =
            Comparator.comparing(key -> key.getBytes(UTF_8), JsonPrinter.KEY_ORDER);

    enum Word implements Json {
        NULL,
        FALSE,
        TRUE;

        static Word of(@Nullable Boolean truth) {
            return truth == null ? NULL : truth ? TRUE : FALSE;
        }
    }

    record Text(String value) implements Json {}

    record Decimal(BigDecimal value) implements Json {}

    /// A date, a time or both, which only a path makes. It is printed as a string.
    record Moment(@Nullable LocalDate date, @Nullable LocalTime time, @Nullable ZoneOffset offset)
            implements Json {
        @Override
        public String unquoted() {
            return (date == null ? "" : date + (time == null ? "" : "T"))
                    + (time == null ? "" : DateTimeFormatter.ISO_LOCAL_TIME.format(time))
                    + (offset == null ? "" : offset.getId().replace("Z", "+00:00"));
        }
    }

    record Items(List<Json> items) implements Json {}

    record Members(Map<String, Json> members) implements Json {
        Members() {
            this(new TreeMap<>(KEY_ORDER));
        }
    }

    static Json of(Row row, int argument) {
        return of(Documents.text(row, argument), Documents.root(row, argument));
    }

    static Json of(JsonText json, int value) {
        return switch (json.at(value)) {
            case 'n' -> Word.NULL;
            case 'f' -> Word.FALSE;
            case 't' -> Word.TRUE;
            case '"' -> new Text(Documents.string(json, value));
            case '[' -> {
                List<Json> items = new ArrayList<>();
                for (int item = json.first(value); item != ABSENT; item = json.next(item)) {
                    items.add(of(json, item));
                }
                yield new Items(items);
            }
            case '{' -> {
                Members object = new Members();
                for (int key = json.first(value); key != ABSENT; key = json.next(key)) {
                    object.members().put(Documents.string(json, key), of(json, json.valueOf(key)));
                }
                yield object;
            }
            default ->
                    new Decimal(
                            new BigDecimal(
                                    new String(
                                            json.bytes(), value, json.end(value) - value, UTF_8)));
        };
    }

    /// An array's elements or an object's values.
    default Collection<Json> children() {
        return this instanceof Items(List<Json> items)
                ? items
                : this instanceof Members(Map<String, Json> members) ? members.values() : List.of();
    }

    default boolean isScalar() {
        return !(this instanceof Items || this instanceof Members);
    }

    default String typeName() {
        return switch (this) {
            case Word word -> word == Word.NULL ? "null" : "boolean";
            case Text _ -> "string";
            case Moment moment ->
                    moment.time() == null
                            ? "date"
                            : (moment.date() == null ? "time" : "timestamp")
                                    + (moment.offset() == null ? " without" : " with")
                                    + " time zone";
            case Decimal _ -> "number";
            case Items _ -> "array";
            case Members _ -> "object";
        };
    }

    /// A string's value, and else the JSON.
    default String unquoted() {
        if (this instanceof Text(String value)) {
            return value;
        }
        TextBuffer out = new TextBuffer();
        print(false, 0, out);
        return out.toString();
    }

    default void appendTo(VectorBuilder out) {
        TextBuffer text = new TextBuffer();
        print(false, 0, text);
        out.appendBytes(text.bytes(), 0, text.size());
    }

    /// In the normal form, or else with each item on an indented line.
    default void print(boolean pretty, int depth, TextBuffer out) {
        if (depth > JsonText.DEEPEST) {
            throw new CoppiceException(
                    ErrorCode.TOO_DEEP_RECURSION,
                    "JSON is nested at most " + JsonText.DEEPEST + " deep");
        }
        switch (this) {
            case Word word -> out.append(word.name().toLowerCase(Locale.ROOT));
            case Text(String value) -> JsonPrinter.quote(value.getBytes(UTF_8), out);
            case Moment moment -> out.append('"').append(moment.unquoted()).append('"');
            case Decimal(BigDecimal value) -> out.append(value.toPlainString());
            case Items _, Members _ -> {
                Iterator<String> keys =
                        this instanceof Members(Map<String, Json> members)
                                ? members.keySet().iterator()
                                : null;
                String line = pretty ? "\n" + "    ".repeat(depth) : "";
                String separator = "";
                out.append(keys == null ? '[' : '{');
                for (Json child : children()) {
                    out.append(separator).append(pretty ? line + "    " : "");
                    if (keys != null) {
                        JsonPrinter.quote(keys.next().getBytes(UTF_8), out);
                        out.append(": ");
                    }
                    child.print(pretty, depth + 1, out);
                    separator = pretty ? "," : ", ";
                }
                out.append(line).append(keys == null ? ']' : '}');
            }
        }
    }
}
