package io.coppice.cluster.wire;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.Words;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Consumer;

/// One piece of a request or an answer.
///
/// ```text
/// u32 length of the rest | u8 kind | body | u32 CRC32C of the kind and the body
/// ```
///
/// @param size how many bytes it took
public record WireFrame(Kind kind, ByteSource body, int size) {
    /// One group's state may be this large.
    public static final int LONGEST = 1 << 30;

    /// Known by their places. An answer is any number of ROWS and ALIVE, and then END or ERROR.
    public enum Kind {
        ENVELOPE,
        FRAGMENT,
        ROWS,
        ALIVE,
        END,
        ERROR
    }

    private static final List<Kind> KINDS = List.of(Kind.values());

    @SuppressWarnings("EnumOrdinal") // The place is the code.
    public static byte[] encode(Kind kind, Consumer<ByteSink> body) {
        ByteSink sink = new ByteSink();
        sink.writeInt(0);
        sink.writeByte(kind.ordinal());
        body.accept(sink);
        int length = sink.seal(Integer.BYTES);
        Words.putInt(sink.array(), 0, length);
        return sink.toArray();
    }

    public static WireFrame read(InputStream stream, int longest) throws IOException {
        int length = Words.getInt(exactly(stream, Integer.BYTES), 0);
        if (length <= Integer.BYTES || length > longest) {
            throw new IOException(
                    "a message of "
                            + Integer.toUnsignedString(length)
                            + " bytes is malformed, or over the limit of "
                            + longest);
        }
        byte[] bytes = exactly(stream, length);
        int end = length - Integer.BYTES;
        if (ByteSink.checksum(bytes, 0, end) != Words.getInt(bytes, end)
                || Byte.toUnsignedInt(bytes[0]) >= KINDS.size()) {
            throw new IOException("a message was damaged on its way");
        }
        return new WireFrame(
                KINDS.get(bytes[0]), new ByteSource(bytes, 1, end), Integer.BYTES + length);
    }

    /// Memory is taken as the bytes come, so a false length costs nothing.
    private static byte[] exactly(InputStream stream, int length) throws IOException {
        byte[] bytes = stream.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException("the connection closed in the middle of a message");
        }
        return bytes;
    }

    /// What an ERROR says.
    public CoppiceException error() {
        return CoppiceException.endingOf(body.fork().readString())
                .orElseGet(() ->
                        new CoppiceException(ErrorCode.LOGICAL_ERROR, body.fork().readString()));
    }
}
