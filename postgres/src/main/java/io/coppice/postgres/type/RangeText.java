package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.DataType;
import io.coppice.core.type.ValueSink;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.type.RangeBytes.Cut;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The text of ranges, as `[1,5)` or `empty`, and of multiranges, as `{[1,5),[7,)}`.
final class RangeText implements TextReader {
    private final RangeType type;
    private final TextReader bounds;
    private final TextBuffer bound = new TextBuffer();
    private byte[] text = {};
    private int start;
    private int at;
    private int end;

    RangeText(RangeType type, FunctionContext context) {
        this.type = type;
        DataType values = type.boundType();
        bounds =
                type.isNumeric()
                        ? NumericType.reader(values)
                        : values.isInteger()
                                ? NumberText.integers(values)
                                : TimeTypes.reader(values, context);
    }

    @Override
    public void read(byte[] given, int from, int to, ValueSink out) {
        text = given;
        start = from;
        at = from;
        end = to;
        List<Cut> cuts = new ArrayList<>();
        if (!type.multiple()) {
            cuts.addAll(range());
        } else {
            require(takes('{'));
            if (!takes('}')) {
                do {
                    cuts.addAll(range());
                } while (takes(','));
                require(takes('}'));
            }
        }
        require(TextReader.start(text, at, end) == end);
        RangeBytes.append(RangeBytes.union(cuts), out);
    }

    private void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_PARSE_TEXT,
                    "Malformed "
                            + type.spelling()
                            + " literal: "
                            + TextReader.shown(text, start, end));
        }
    }

    private boolean takes(char wanted) {
        at = TextReader.start(text, at, end);
        boolean found = at < end && text[at] == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private List<Cut> range() {
        boolean open = takes('(');
        if (!open && !takes('[')) {
            require(end - at >= 5 && NumberParser.isWord(text, at, at + 5, "empty"));
            at += 5;
            return List.of();
        }
        Vector lower = bound();
        require(takes(','));
        Vector upper = bound();
        boolean closed = takes(']');
        require(closed || takes(')'));
        return type.between(
                lower == null ? Cut.LOWEST : Cut.at(lower, 0, open),
                upper == null ? Cut.HIGHEST : Cut.at(upper, 0, closed));
    }

    /// The next bound's value, or null if there is none.
    private @Nullable Vector bound() {
        int first = at;
        bound.clear();
        for (boolean quoted = false; at < end && (quoted || ",)]".indexOf(text[at]) < 0); at++) {
            if (at + 1 < end
                    && (text[at] == '\\' || (quoted && text[at] == '"' && text[at + 1] == '"'))) {
                bound.append(text[++at]);
            } else if (text[at] == '"') {
                quoted = !quoted;
            } else {
                bound.append(text[at]);
            }
        }
        require(at < end);
        if (at == first) {
            return null;
        }
        VectorBuilder value = new VectorBuilder(type.boundType(), 1);
        bounds.read(bound.bytes(), 0, bound.size(), value);
        return value.build();
    }

    static void print(RangeType type, List<Cut> cuts, ZoneOffsets zone, TextBuffer out) {
        out.append(type.multiple() ? "{" : cuts.isEmpty() ? "empty" : "");
        for (int i = 0; i < cuts.size(); i += 2) {
            Cut lower = cuts.get(i);
            Cut upper = cuts.get(i + 1);
            out.append(i > 0 ? "," : "").append(lower.hasValue() && !lower.isAbove() ? '[' : '(');
            print(type, lower, zone, out);
            print(type, upper, zone, out.append(','));
            out.append(upper.isAbove() ? ']' : ')');
        }
        out.append(type.multiple() ? "}" : "");
    }

    private static void print(RangeType type, Cut cut, ZoneOffsets zone, TextBuffer out) {
        if (!cut.hasValue()) {
            return;
        }
        TextBuffer value = new TextBuffer(40);
        switch (type.subtype()) {
            case NUMERIC ->
                    new Numeric().load(NumericType.ANY, cut.value(NumericType.ANY), 0).print(value);
            case DATE -> Times.printDate(cut.longValue(), value);
            case TIMESTAMP -> Times.printTimestamp(cut.longValue(), null, value);
            case TIMESTAMPTZ -> Times.printTimestamp(cut.longValue(), zone, value);
            default -> NumberPrinter.signed(value, cut.longValue());
        }
        String quote = value.toString().contains(" ") ? "\"" : "";
        out.append(quote).append(value.bytes(), 0, value.size()).append(quote);
    }
}
