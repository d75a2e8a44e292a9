package io.coppice.server.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import io.coppice.engine.session.Request;
import io.coppice.engine.settings.ClickHouseSettings;
import io.coppice.engine.settings.KnownSetting;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.formats.block.BinaryStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// A client's request to run a statement.
///
/// @param whole whether it asks for the final result, as all do but ClickHouse's own servers
/// @param compressed whether the blocks of both sides lie in [Frames]
/// @param parameters as fields of TabSeparated
record QueryPacket(
        String id,
        Map<String, String> settings,
        boolean whole,
        boolean compressed,
        TextBuffer text,
        Map<String, String> parameters) {
    /// A statement's own limit is lower, but the rows of an INSERT may follow it.
    private static final int MOST_TEXT_BYTES = 256 << 20;

    private static final int MOST_VALUE_BYTES = 16 << 20;
    private static final int MOST_VALUES = 10_000;
    private static final int COMPLETE_STAGE = 2;
    private static final int TCP_INTERFACE = 1;
    private static final int HTTP_INTERFACE = 2;
    private static final int TRACE_ID_BYTES = 24;
    private static final List<String> COUNTED_TYPES =
            List.of(
                    "Bool",
                    "UInt64",
                    "UInt64Auto",
                    "NonZeroUInt64",
                    "MaxThreads",
                    "Seconds",
                    "Milliseconds");

    static QueryPacket read(BinaryStream stream, Revision revision) throws IOException {
        String id = Hello.field(stream);
        skipClient(stream, revision);
        Map<String, String> settings = values(stream, revision);
        if (revision.has(Revision.CLUSTER_SECRET)) {
            String _ = Hello.field(stream);
        }
        boolean whole = stream.count() == COMPLETE_STAGE;
        boolean compressed = stream.count() != 0;
        TextBuffer text =
                new TextBuffer()
                        .append(
                                PacketSocket.bytes(
                                        stream, MOST_TEXT_BYTES, "A statement with its data"));
        Map<String, String> parameters =
                revision.has(Revision.PARAMETERS) ? values(stream, revision) : new HashMap<>();
        parameters.replaceAll((_, value) -> unquoted(value));
        return new QueryPacket(
                id.isBlank() ? Request.newQueryId() : id,
                settings,
                whole,
                compressed,
                text,
                parameters);
    }

    /// What a client says of itself, and of the query that it is a part of, grants it nothing.
    private static void skipClient(BinaryStream stream, Revision revision) throws IOException {
        if (stream.word(1) == 0) {
            return;
        }
        skip(stream, 3, 0);
        stream.skipNBytes(revision.has(Revision.START_TIME) ? Long.BYTES : 0);
        // A server tells how the query first came to it.
        long way = stream.word(1);
        if (way == TCP_INTERFACE) {
            skip(stream, 3, 3);
        } else if (way == HTTP_INTERFACE) {
            stream.skipNBytes(1);
            skip(
                    stream,
                    revision.has(Revision.REFERER)
                            ? 3
                            : revision.has(Revision.FORWARDED_FOR) ? 2 : 1,
                    0);
        }
        skip(stream, 1, revision.has(Revision.DISTRIBUTED_DEPTH) ? 1 : 0);
        skip(stream, 0, way == TCP_INTERFACE && revision.has(Revision.VERSION_PATCH) ? 1 : 0);
        if (revision.has(Revision.TRACES) && stream.word(1) != 0) {
            stream.skipNBytes(TRACE_ID_BYTES);
            skip(stream, 1, 0);
            stream.skipNBytes(1);
        }
        skip(stream, 0, revision.has(Revision.PARALLEL_REPLICAS) ? 3 : 0);
    }

    private static void skip(BinaryStream stream, int strings, int numbers) throws IOException {
        for (int i = 0; i < strings; i++) {
            String _ = Hello.field(stream);
        }
        for (int i = 0; i < numbers; i++) {
            long _ = stream.unsigned();
        }
    }

    /// Names with their flags and values, up to an empty name.
    private static Map<String, String> values(BinaryStream stream, Revision revision)
            throws IOException {
        Map<String, String> values = new LinkedHashMap<>();
        long start = stream.position();
        for (String name = Hello.field(stream); !name.isEmpty(); name = Hello.field(stream)) {
            if (revision.has(Revision.SETTINGS_AS_TEXT)) {
                skip(stream, 0, 1);
                values.put(name, value(stream));
            } else {
                values.put(name, binaryValue(KnownSettings.named(name), stream));
            }
            if (values.size() > MOST_VALUES || stream.position() - start > MOST_VALUE_BYTES) {
                throw new CoppiceException(
                        ErrorCode.TOO_LARGE_STRING_SIZE,
                        "A query may have 10,000 settings or parameters, of 16 MiB together");
            }
        }
        return values;
    }

    private static String value(BinaryStream stream) throws IOException {
        return PacketSocket.text(stream, MOST_VALUE_BYTES, "A setting or a parameter");
    }

    /// An old client sends a whole number as such, and does not say so.
    private static String binaryValue(KnownSetting setting, BinaryStream stream)
            throws IOException {
        String type = ClickHouseSettings.typeOf(setting);
        if (type.equals("Int64")) {
            long zigzag = stream.unsigned();
            return Long.toString((zigzag >>> 1) ^ -(zigzag & 1));
        }
        return COUNTED_TYPES.contains(type)
                ? Long.toUnsignedString(stream.unsigned())
                : value(stream);
    }

    /// A parameter's text comes as a quoted string. Some drivers send a number bare.
    private static String unquoted(String value) {
        if (value.length() < 2 || !value.startsWith("'") || !value.endsWith("'")) {
            return value;
        }
        byte[] quoted = value.getBytes(UTF_8);
        return Escapes.unescape(quoted, 1, quoted.length - 1, new TextBuffer()).toString();
    }
}
