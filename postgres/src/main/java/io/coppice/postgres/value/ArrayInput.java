package io.coppice.postgres.value;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.TextReader;
import java.util.Arrays;

/// Reads the text of an array, such as `{1,NULL,"a b"}` or `{{1,2},{3,4}}`. It must have as many
/// dimensions as the type, or no elements, and each dimension must start at 1.
final class ArrayInput implements ValueInput {
    private static final int MOST_DIMENSIONS = 6;

    private final ValueInput elements;
    private final int dimensions;
    private final TextBuffer element = new TextBuffer();
    private final int[] lengths = new int[MOST_DIMENSIONS];
    private byte[] text = {};
    private int start;
    private int at;
    private int end;

    ArrayInput(DataType type, FunctionContext context) {
        elements = ValueInput.of(PostgresType.innermost(type), context);
        dimensions = dimensions(type);
        if (dimensions > MOST_DIMENSIONS) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_ARRAY_SIZE,
                    "An array has at most " + MOST_DIMENSIONS + " dimensions");
        }
    }

    private static int dimensions(DataType type) {
        return type.kind() == Kind.ARRAY ? 1 + dimensions(type.element()) : 0;
    }

    /// An array of the type's elements, with the dimensions of a text.
    static DataType shaped(DataType type, byte[] text) {
        DataType shaped = DataType.array(PostgresType.innermost(type).withNullable(true));
        int braces = 0;
        for (int at = 0;
                at < text.length
                        && braces <= MOST_DIMENSIONS
                        && (text[at] == '{' || TextReader.isBlank(text[at]));
                at++) {
            shaped = text[at] == '{' && braces++ > 0 ? DataType.array(shaped) : shaped;
        }
        return shaped;
    }

    @Override
    public void read(byte[] given, int from, int to, VectorBuilder out) {
        text = given;
        start = from;
        at = from;
        end = to;
        Arrays.fill(lengths, -1);
        if (peek() == '[') {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "An array's dimensions start at 1, so its text cannot give bounds");
        }
        readDimension(0, out);
        if (peek() != 0) {
            throw malformed();
        }
    }

    /// The next character that is no blank, or 0 at the end.
    private byte peek() {
        at = TextReader.start(text, at, end);
        return at < end ? text[at] : 0;
    }

    private boolean takes(char wanted) {
        boolean found = peek() == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private void readDimension(int depth, VectorBuilder out) {
        if (!takes('{')) {
            throw depth == 0 ? malformed() : otherDimensions();
        }
        int count = 0;
        if (!takes('}')) {
            do {
                if (depth + 1 < dimensions) {
                    readDimension(depth + 1, out.child(0));
                } else {
                    readElement(out.child(0));
                }
                count++;
            } while (takes(','));
            if (!takes('}')) {
                throw malformed();
            }
        }
        if (lengths[depth] >= 0 && lengths[depth] != count) {
            throw malformed();
        }
        if (count == 0 && depth > 0) {
            throw otherDimensions();
        }
        lengths[depth] = count;
        out.endRow();
    }

    private void readElement(VectorBuilder out) {
        if (peek() == '{') {
            throw otherDimensions();
        }
        boolean quoted = takes('"');
        boolean escaped = false;
        int kept = 0;
        element.clear();
        while (at < end && (quoted ? text[at] != '"' : text[at] != ',' && text[at] != '}')) {
            boolean escapes = text[at] == '\\' && at + 1 < end;
            if (!quoted && (text[at] == '"' || text[at] == '{')) {
                throw malformed();
            }
            at += escapes ? 1 : 0;
            escaped |= escapes;
            element.append(text[at]);
            kept = quoted || escapes || !TextReader.isBlank(text[at]) ? element.size() : kept;
            at++;
        }
        if (at == end || (!quoted && kept == 0)) {
            throw malformed();
        }
        at += quoted ? 1 : 0;
        if (quoted || escaped || !NumberParser.isWord(element.bytes(), 0, kept, "null")) {
            elements.read(element.bytes(), 0, kept, out);
        } else if (out.type().nullable()) {
            out.appendNull();
        } else {
            throw new CoppiceException(
                    ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                    "The elements of this array cannot be NULL");
        }
    }

    private CoppiceException malformed() {
        return new CoppiceException(
                ErrorCode.CANNOT_PARSE_TEXT,
                "Malformed array literal: " + TextReader.shown(text, start, end));
    }

    private CoppiceException otherDimensions() {
        return new CoppiceException(
                ErrorCode.NOT_IMPLEMENTED,
                "The array "
                        + TextReader.shown(text, start, end)
                        + " must have elements in exactly "
                        + dimensions
                        + " dimensions here, as its type does");
    }
}
