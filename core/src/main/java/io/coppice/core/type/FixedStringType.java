package io.coppice.core.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import java.time.ZoneId;

/// Exactly `length` bytes. A shorter string is padded with zero bytes.
public record FixedStringType(int length) implements BaseType {
    private static final int LONGEST = 0xFF_FFFF;

    public FixedStringType {
        if (length < 1 || length > LONGEST) {
            throw new CoppiceException(
                    ErrorCode.ARGUMENT_OUT_OF_BOUND,
                    "FixedString(" + length + ") is not a type: the length is 1 to " + LONGEST);
        }
    }

    @Override
    public Kind kind() {
        return Kind.FIXED_STRING;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String parameters() {
        return "(" + length + ")";
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withSize(length, 0);
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        TextBuffer room = new TextBuffer();
        return (text, from, to, out) -> {
            if (to - from > length) {
                return false;
            }
            byte[] padded = room.reserve(length + 2 * Long.BYTES);
            Words.copy(text, from, padded, 0, to - from);
            for (int at = to - from; at < length; at += Long.BYTES) {
                Words.putLong(padded, at, 0);
            }
            out.appendBytes(padded, 0, length);
            return true;
        };
    }

    @Override
    public ErrorCode refusalCode() {
        return ErrorCode.TOO_LARGE_STRING_SIZE;
    }

    @Override
    public String refusalCause(int given) {
        return "it has " + given + " bytes";
    }

    @Override
    public byte[] zeroBytes() {
        return new byte[length];
    }
}
