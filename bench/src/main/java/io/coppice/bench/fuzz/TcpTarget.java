package io.coppice.bench.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.bench.packets.NativePackets;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.network.Endpoint;
import io.coppice.engine.spi.InputContexts;
import io.coppice.formats.block.BlockWriter;
import io.coppice.server.tcp.TcpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/// Sends any bytes to the native port of a server in this process. Closing the connection ends a
/// statement that would run long.
public final class TcpTarget {
    private static final class Served {
        static final int PORT = TcpServer.start(Subject.ENGINE, Endpoint.loopback(0)).port();
    }

    private TcpTarget() {}

    /// Starts the engine before any input is timed.
    public static void fuzzerInitialize() {
        Subject.expectAnswer("SELECT 1".getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Served.PORT)) {
            // A reset leaves no port waiting.
            socket.setSoLinger(true, 0);
            socket.getOutputStream().write(input);
            socket.shutdownOutput();
            socket.getInputStream().transferTo(answer);
        } catch (SocketException _) {
            // The server has hung up.
        }
        WireTarget.expectNoBug(input, answer);
    }

    /// A query with a parameter and an external table, and an insert.
    static List<byte[]> seeds() {
        return List.of(
                statement("SELECT *, {x:UInt8} FROM e")
                        .append(
                                block(
                                        "e",
                                        "Map(LowCardinality(String), Array(Nullable(Decimal(30, 2))))",
                                        "{'k':[1.5,NULL]}"))
                        .append(NativePackets.end())
                        .toByteArray(),
                statement("SELECT * FROM e")
                        .append(
                                block(
                                        "e",
                                        "Tuple(Enum8('a' = 1), FixedString(2), UUID, DateTime64(3), LowCardinality(Nullable(Date)))",
                                        "('a','bc','00000000-0000-0000-0000-000000000001','2024-02-20 10:00:00',NULL)"))
                        .append(NativePackets.end())
                        .toByteArray(),
                statement("INSERT INTO t (s) VALUES")
                        .append(NativePackets.end())
                        .append(block("", "LowCardinality(String)", "x"))
                        .append(NativePackets.end())
                        .toByteArray());
    }

    private static TextBuffer statement(String sql) {
        return new TextBuffer()
                .append(NativePackets.hello())
                .append(NativePackets.query(sql, Seeds.LIMITS, Map.of("x", "1")));
    }

    private static byte[] block(String table, String typeName, String value) {
        DataType type = InputContexts.type(typeName);
        VectorBuilder column = new VectorBuilder(type, 1);
        byte[] text = value.getBytes(UTF_8);
        if (!ValueReader.of(type, ZoneOffset.UTC).readText(text, 0, text.length, column)) {
            throw new IllegalArgumentException(value + " is no " + typeName);
        }
        BlockWriter writer = new BlockWriter(List.of(new Field("s", type)), NativePackets.LAYOUT);
        writer.append(new Batch(List.of(column.build()), 1));
        TextBuffer out = new TextBuffer().append(NativePackets.data(table));
        writer.drainTo(out);
        return out.toByteArray();
    }
}
