package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Likeness;
import io.coppice.core.type.ValueParser;
import io.coppice.core.type.ValueSink;
import io.coppice.postgres.type.PostgresType.Base;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/// A string that is not plain `text`: `varchar`, `char`, `name`, `citext`, `"char"` or `bytea`, or
/// one with a collation. Its bytes are its value, and those of a `char(n)` are padded with blanks.
///
/// @param length in characters, or 0 for no limit
/// @param explicit whether the collation comes from COLLATE in this statement, and so wins over
///   others
public record TextType(Base postgres, int length, Collation collation, boolean explicit)
        implements OwnType {
    private static final int NAME_BYTES = 63;
    private static final int LONGEST = 10 << 20;

    public TextType {
        if (length < 0 || length > LONGEST) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "The length of a string type is 1 to " + LONGEST);
        }
    }

    public static DataType of(Base base, int length) {
        return new TextType(base, length, Collation.DEFAULT, false).type();
    }

    /// The view of any string type. That of an array is its elements'.
    public static TextType of(DataType type) {
        return PostgresType.innermost(type).base() instanceof TextType own
                ? own
                : new TextType(Base.TEXT, 0, Collation.DEFAULT, false);
    }

    /// Plain `text` is the engine's String.
    public DataType type() {
        return postgres == Base.TEXT && collation.isDefault() ? DataType.STRING : DataType.of(this);
    }

    public TextType collated(Collation other, boolean isExplicit) {
        return new TextType(postgres, length, other, isExplicit && !other.isDefault());
    }

    @Override
    public Kind kind() {
        return Kind.STRING;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String spelling() {
        return (postgres == Base.CHAR ? "\"char\"" : postgres.single().name())
                + (length > 0 ? "(" + length + ")" : "")
                + (collation.isDefault() ? "" : PostgresTypes.COLLATE + collation.name());
    }

    @Override
    public int modifier() {
        return length > 0 ? length + 4 : -1;
    }

    @Override
    public byte[] zeroBytes() {
        return " ".repeat(postgres == Base.BPCHAR ? length : 0).getBytes(UTF_8);
    }

    @Override
    public @Nullable String keyFunction(Likeness question) {
        if (!collation.isDeterministic()) {
            return PREFIX + "_text_order(any)";
        }
        boolean keyed =
                postgres == Base.CITEXT
                        || (question == Likeness.EQUALITY
                                ? postgres == Base.BPCHAR && length == 0
                                : postgres == Base.BPCHAR || !collation.ordersByBytes());
        return !keyed
                ? null
                : PREFIX
                        + (question == Likeness.EQUALITY
                                ? "_text_equality(any)"
                                : "_text_order(any)");
    }

    /// Whether not every string is one of its values.
    public boolean restricts() {
        return length > 0 || postgres == Base.NAME || postgres == Base.CHAR;
    }

    /// Other dialects give bytes as they are.
    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        return restricts() ? OwnType.super.parser(sessionZone, rounds) : ValueParser.VERBATIM;
    }

    @Override
    public String refusalCause(int given) {
        return "it is too long";
    }

    @Override
    public ErrorCode refusalCode() {
        return ErrorCode.VALUE_IS_TOO_LONG;
    }

    @Override
    public TextReader reader(FunctionContext context) {
        return postgres == Base.BYTEA ? new ByteaText() : fitting(false);
    }

    /// Brings strings to its length.
    ///
    /// @param cuts whether a longer one is cut, as by a cast. If not, only blanks may be.
    public TextReader fitting(boolean cuts) {
        if (postgres == Base.CHAR) {
            return TextType::oneByte;
        }
        TextBuffer padded = new TextBuffer();
        int most = length > 0 ? length : Integer.MAX_VALUE;
        return (text, from, to, out) -> {
            int end = from;
            int count = 0;
            while (end < to && count < most) {
                int next = end + 1;
                while (next < to && (text[next] & 0xC0) == 0x80) {
                    next++;
                }
                if (postgres == Base.NAME && next - from > NAME_BYTES) {
                    break;
                }
                end = next;
                count++;
            }
            for (int at = end; at < to && length > 0 && !cuts; at++) {
                if (text[at] != ' ') {
                    throw new CoppiceException(
                            ErrorCode.VALUE_IS_TOO_LONG,
                            "The value "
                                    + TextReader.shown(text, from, to)
                                    + " is too long for type "
                                    + postgres.single().sqlName()
                                    + "("
                                    + length
                                    + ")");
                }
            }
            padded.clear();
            padded.append(text, from, end);
            for (; postgres == Base.BPCHAR && count < length; count++) {
                padded.append(' ');
            }
            out.appendBytes(padded.bytes(), 0, padded.size());
        };
    }

    /// A `"char"` is a text's first byte. Its own text is empty for zero, and an octal escape above
    /// 127.
    private static void oneByte(byte[] text, int from, int to, ValueSink out) {
        boolean escaped =
                to - from == 4 && new String(text, from, 4, UTF_8).matches("\\\\[0-7]{3}");
        byte[] shown =
                ofByte(
                        escaped
                                ? Integer.parseInt(new String(text, from + 1, 3, UTF_8), 8)
                                : from == to ? 0 : text[from]);
        out.appendBytes(shown, 0, shown.length);
    }

    /// The value of a `"char"` with these lowest eight bits.
    public static byte[] ofByte(int bits) {
        int value = bits & 0xFF;
        return value == 0
                ? new byte[0]
                : value < 128
                        ? new byte[] {(byte) value}
                        : ("\\" + Integer.toOctalString(value)).getBytes(UTF_8);
    }

    /// The signed byte of a `"char"`.
    public static byte byteOf(byte[] value) {
        return value.length == 0
                ? 0
                : value.length == 4
                        ? (byte) Integer.parseInt(new String(value, 1, 3, UTF_8), 8)
                        : value[0];
    }
}
