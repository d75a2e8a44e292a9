package io.coppice.core.value;

import io.coppice.core.text.JsonText;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.ValueForm;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.ValueParser;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Tells the type that ClickHouse gives a JSON value, for one thread.
///
/// | value | type |
/// |---|---|
/// | a number | Int64, else UInt64, else Float64 |
/// | a string | Date, DateTime or DateTime64(9) if it is one in ISO form, else String |
/// | an array | an array of the type that its elements share, else of Dynamic |
public final class JsonTypes {
    private static final DataType NESTED = DataType.of(DocumentType.PLAIN.nested());
    private static final DataType FINE_TIME = DataType.dateTime64(9, null);

    /// Of two of these, the later holds the values of both.
    private static final List<DataType> TEXTS =
            List.of(DataType.DATE, DataType.DATE_TIME, FINE_TIME, DataType.STRING);

    private static final List<DataType> NUMBERS = List.of(DataType.INT64, DataType.FLOAT64);
    private static final int DATE_LENGTH = 10;
    private static final int LONGEST_TIME = 35;

    private final ZoneId zone;
    private final NumberParser numbers = new NumberParser();
    private final @Nullable ValueParser[] timeParsers = new ValueParser[TEXTS.size() - 1];
    private final VectorBuilder parsed = new VectorBuilder(DataType.INT64, 1);

    public JsonTypes(ZoneId zone) {
        this.zone = zone;
    }

    public DataType of(JsonText json, int value) {
        return json.at(value) == '{' ? DataType.DOCUMENT : completed(open(json, value));
    }

    /// The type, with Nothing where no value tells.
    private DataType open(JsonText json, int value) {
        return switch (json.at(value)) {
            case '"' -> text(json.bytes(), value + 1, json.end(value) - 1);
            case 't', 'f' -> DataType.BOOL;
            case 'n' -> DataType.NULL;
            case '{' -> NESTED;
            case '[' -> {
                DataType element = DataType.NOTHING;
                for (int item = json.first(value);
                        item != JsonText.ABSENT;
                        item = json.next(item)) {
                    element = merged(element, open(json, item));
                }
                yield DataType.array(element);
            }
            default -> {
                int end = json.end(value);
                yield numbers.signed(json.bytes(), value, end, Long.MIN_VALUE, Long.MAX_VALUE)
                        ? DataType.INT64
                        : numbers.unsigned(json.bytes(), value, end)
                                ? DataType.UINT64
                                : DataType.FLOAT64;
            }
        };
    }

    private DataType text(byte[] text, int from, int to) {
        if (!ValueForm.startsAsDate(text, from, to) || to - from > LONGEST_TIME) {
            return DataType.STRING;
        }
        int first =
                to - from == DATE_LENGTH
                        ? 0
                        : Words.indexOf(text, from, to, (byte) '.') == to ? 1 : 2;
        for (int i = first; i < timeParsers.length; i++) {
            ValueParser parser = timeParsers[i];
            if (parser == null) {
                parser = TEXTS.get(i).base().parser(zone, true);
                timeParsers[i] = parser;
            }
            parsed.truncate(0);
            if (parser.parse(text, from, to, parsed)) {
                return TEXTS.get(i);
            }
        }
        return DataType.STRING;
    }

    private static DataType merged(DataType one, DataType other) {
        boolean nullable = one.nullable() || other.nullable();
        DataType a = one.bare();
        DataType b = other.bare();
        DataType both = DataType.DYNAMIC;
        if (a.equals(b) || b.kind() == Kind.NOTHING) {
            both = a;
        } else if (a.kind() == Kind.NOTHING) {
            both = b;
        } else if (a.kind() == Kind.ARRAY && b.kind() == Kind.ARRAY) {
            DataType element = merged(a.element(), b.element());
            both = element.isDynamic() ? element : DataType.array(element);
        } else if (TEXTS.contains(a) && TEXTS.contains(b)) {
            both = TEXTS.get(Math.max(TEXTS.indexOf(a), TEXTS.indexOf(b)));
        } else if (NUMBERS.contains(a) && NUMBERS.contains(b)) {
            both = DataType.FLOAT64;
        }
        return both.isDynamic() || (nullable && both.kind() == Kind.ARRAY)
                ? DataType.DYNAMIC
                : both.withNullable(nullable);
    }

    private static DataType completed(DataType type) {
        if (type.kind() != Kind.ARRAY) {
            return type;
        }
        DataType element = type.element();
        return DataType.array(
                switch (element.kind()) {
                    case NOTHING -> DataType.STRING.withNullable(true);
                    case ARRAY, DOCUMENT -> completed(element);
                    default -> element.withNullable(true);
                });
    }
}
