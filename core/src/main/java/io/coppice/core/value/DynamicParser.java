package io.coppice.core.value;

import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.ValueParser;
import io.coppice.core.type.ValueSink;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/// Reads text as a `Dynamic` or a `Variant`, for one thread.
///
/// A `Dynamic` takes the type that the text has as JSON, and other text is a string. A `Variant`
/// takes the first of its types that can read the text, and tries those that take the fewest texts
/// first.
final class DynamicParser implements ValueParser {
    private record Candidate(ValueReader reader, VectorBuilder value) {}

    private final List<Candidate> candidates;
    private final DynamicValues values;
    private final TextBuffer held = new TextBuffer();

    DynamicParser(DynamicType type, ZoneId zone) {
        values = new DynamicValues(zone);
        candidates =
                type.variants().stream()
                        .sorted(Comparator.comparingInt(DynamicParser::breadth))
                        .map(variant ->
                                new Candidate(
                                        ValueReader.of(variant, zone),
                                        new VectorBuilder(variant, 1)))
                        .toList();
    }

    private static int breadth(DataType type) {
        return switch (type.kind()) {
            case STRING -> 900;
            case FIXED_STRING, ENUM8, ENUM16 -> 800;
            case BOOL -> 700;
            case DATE, DATE32, DATE_TIME, DATE_TIME64 ->
                    600 + type.base().width() + (type.isDate() ? 0 : 10);
            case FLOAT32, FLOAT64 -> 500 - type.base().width();
            default ->
                    type.isAnyDecimal()
                            ? 400
                            : type.isAnyInteger()
                                    ? 2 * type.base().width() + (type.isSignedInteger() ? 0 : 1)
                                    : 0;
        };
    }

    @Override
    public boolean parse(byte[] text, int from, int to, ValueSink out) {
        if (!candidates.isEmpty()) {
            return candidates.stream().anyMatch(candidate -> takes(candidate, text, from, to, out));
        }
        JsonText json = new JsonText(text).endingAt(to);
        int value = json.start(from);
        if (value == JsonText.ABSENT || json.at(value) == 'n') {
            return parseString(text, from, to, out);
        }
        held.clear();
        JsonPrinter.compact(json, value, held);
        if (json.at(value) == '[') {
            withoutNullable();
        }
        return VERBATIM.parse(held.bytes(), 0, held.size(), out);
    }

    /// Outside a document, an array's elements are Nullable only if one is NULL.
    private void withoutNullable() {
        DynamicValues.Typed array = values.typed(BytesVector.of(held.toByteArray()), 0);
        held.clear();
        values.wrap(narrowed(array.type(), array.value()), array.value(), 0, held);
    }

    private static DataType narrowed(DataType type, Vector value) {
        return value instanceof ListVector list
                ? DataType.array(narrowed(type.element(), list.elements()))
                : type.withNullable(type.isDynamic() || value.nullCount() > 0);
    }

    /// For text that stood in quotes, and so is no number unless nothing else takes it.
    boolean parseString(byte[] text, int from, int to, ValueSink out) {
        if (!candidates.isEmpty()) {
            return candidates.stream()
                            .anyMatch(candidate ->
                                    candidate.value.type().base().isQuoted()
                                            && !candidate.value.type().isComposite()
                                            && (!candidate.value.type().isDateTime()
                                                    || ValueForm.startsAsDate(text, from, to))
                                            && takes(candidate, text, from, to, out))
                    || parse(text, from, to, out);
        }
        held.clear();
        JsonPrinter.quote(Arrays.copyOfRange(text, from, to), held);
        return VERBATIM.parse(held.bytes(), 0, held.size(), out);
    }

    private boolean takes(Candidate candidate, byte[] text, int from, int to, ValueSink out) {
        DataType type = candidate.value.type();
        candidate.value.truncate(0);
        // A date would drop the time of day.
        if ((type.isDate() && to - from > "2000-01-01".length())
                || !candidate.reader.read(text, from, to, candidate.value)) {
            return false;
        }
        held.clear();
        values.wrap(type, candidate.value.build(), 0, held);
        return VERBATIM.parse(held.bytes(), 0, held.size(), out);
    }
}
