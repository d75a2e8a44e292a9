package io.coppice.server.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.network.Endpoint;
import io.coppice.engine.network.PortLimits;
import io.coppice.engine.session.Engine;
import io.coppice.engine.spi.InputContexts;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.BinaryText;
import io.coppice.formats.block.Block;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.BlockReader;
import io.coppice.formats.block.BlockWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// What real clients cannot be made to do: packets that stop, are damaged, or come out of turn.
/// `ClickHouseProgramsTest` in `cli` runs the real ones.
@Timeout(120)
class TcpServerTest {
    private static final BlockLayout LAYOUT = new BlockLayout(Revision.OWN, true);
    private static final List<Field> NUMBERS = List.of(new Field("n", DataType.INT64));

    private static Engine engine;
    private static TcpServer server;

    @BeforeAll
    static void start(@TempDir Path directory) {
        engine = Engine.open(directory);
        server = TcpServer.start(engine, Endpoint.loopback(0));
    }

    @AfterAll
    static void stop() {
        server.close();
        engine.close();
    }

    /// A client at the server's own revision.
    private static final class Peer implements AutoCloseable {
        final Socket socket;
        final BinaryStream input;

        Peer(TcpServer to) throws IOException {
            socket = new Socket(InetAddress.getLoopbackAddress(), to.port());
            input = new BinaryStream(socket.getInputStream());
        }

        static Peer loggedIn(TcpServer to) throws IOException {
            Peer peer = new Peer(to);
            peer.hello();
            assertThat(peer.input.count()).isZero();
            peer.skip("snnnssn");
            peer.send(packet(""));
            return peer;
        }

        void hello() throws IOException {
            send(packet(0, "test", 1, 0, Revision.OWN, "", "", ""));
        }

        void send(byte[] bytes) throws IOException {
            socket.getOutputStream().write(bytes);
        }

        /// @param parameters each as its name, its flags and its value
        void query(String sql, Object... parameters) throws IOException {
            send(packet(PacketSocket.QUERY, "", 0, "", "", 2, 0, sql));
            send(packet(parameters));
            send(packet(""));
            send(block(List.of()));
        }

        void startInsert(String table) throws IOException {
            query("INSERT INTO " + table + " VALUES");
            assertThat(input.count()).isEqualTo(Replies.DATA);
            assertThat(readBlock().fields()).isEqualTo(NUMBERS);
        }

        /// Passes over strings and numbers.
        void skip(String kinds) throws IOException {
            for (int i = 0; i < kinds.length(); i++) {
                long count = input.count();
                input.skipNBytes(kinds.charAt(i) == 's' ? count : 0);
            }
        }

        Block readBlock() throws IOException {
            skip("s");
            try (BlockReader reader =
                    new BlockReader(
                            input,
                            "answer",
                            LAYOUT,
                            InputContexts::type,
                            engine.services().scheduler().budget())) {
                return reader.read(Field::type);
            }
        }

        /// The first column's values, or the error.
        String answer() throws IOException {
            List<Object> values = new ArrayList<>();
            while (true) {
                switch ((int) input.count()) {
                    case Replies.DATA -> {
                        Block block = readBlock();
                        for (int row = 0; row < block.rows(); row++) {
                            Vector column = block.batch(List.of(0), 0, Scratch.HEAP).column(0);
                            values.add(
                                    column instanceof BytesVector text
                                            ? text.string(row)
                                            : column.longs(Scratch.HEAP)[row]);
                        }
                    }
                    case 2 -> {
                        long code = input.word(Integer.BYTES);
                        skip("s");
                        String message = Hello.field(input);
                        skip("sn");
                        return code + " " + message;
                    }
                    case 3 -> skip("nnnnnn");
                    case 5 -> {
                        return values.toString();
                    }
                    case 6 -> skip("nnnnnn");
                    case 14 -> readBlock();
                    default -> throw new AssertionError("an unknown packet");
                }
            }
        }

        String ask(String sql, Object... parameters) throws IOException {
            query(sql, parameters);
            return answer();
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    private static byte[] packet(Object... fields) {
        TextBuffer out = new TextBuffer();
        for (Object field : fields) {
            if (field instanceof Number number) {
                BinaryText.count(out, number.longValue());
            } else {
                BinaryText.string(out, field.toString());
            }
        }
        return out.toByteArray();
    }

    private static byte[] block(List<Field> fields, long... values) {
        TextBuffer out = new TextBuffer().append(packet(PacketSocket.DATA, ""));
        BlockWriter writer = new BlockWriter(fields, LAYOUT);
        writer.append(new Batch(List.of(LongVector.of(values)), values.length));
        writer.drainTo(out);
        return out.toByteArray();
    }

    private static Peer withTable(String name) throws IOException {
        Peer peer = Peer.loggedIn(server);
        assertThat(peer.ask("CREATE TABLE " + name + " (n Int64) ORDER BY n")).isEqualTo("[]");
        return peer;
    }

    @Test
    void anInsertThatIsCutOffAnywhereStoresNothing() throws IOException {
        byte[] whole =
                new TextBuffer()
                        .append(block(NUMBERS, 1, 2))
                        .append(block(List.of()))
                        .toByteArray();
        try (Peer reader = withTable("cut")) {
            for (int length = 0; length <= whole.length; length++) {
                try (Peer peer = Peer.loggedIn(server)) {
                    peer.startInsert("cut");
                    peer.send(Arrays.copyOf(whole, length));
                    peer.socket.shutdownOutput();
                    assertThat(peer.answer())
                            .endsWith(length < whole.length ? "Nothing was inserted" : "[]");
                }
            }
            assertThat(reader.ask("SELECT n FROM cut ORDER BY n")).isEqualTo("[1, 2]");
        }
    }

    @Test
    void aCancelledInsertStoresNothingAndSaysSo() throws IOException {
        try (Peer peer = withTable("cancelled")) {
            peer.startInsert("cancelled");
            peer.send(block(NUMBERS, 1));
            peer.send(packet(PacketSocket.CANCEL));
            assertThat(peer.answer()).startsWith("394 ");
            assertThat(peer.ask("SELECT count() FROM cancelled")).isEqualTo("[0]");
        }
    }

    @Test
    void blocksThatFollowAFailureArePassedOver() throws IOException {
        try (Peer peer = withTable("failed")) {
            peer.startInsert("failed");
            peer.send(block(NUMBERS, 1));
            peer.send(block(List.of(new Field("other", DataType.INT64)), 2));
            peer.send(block(NUMBERS, 3));
            peer.send(block(List.of()));
            assertThat(peer.answer()).contains("has the columns [other], but the INSERT takes [n]");
            assertThat(peer.ask("SELECT count() FROM failed")).isEqualTo("[0]");
        }
    }

    @Test
    void convertsABlockOfAnotherType() throws IOException {
        try (Peer peer = withTable("converted")) {
            peer.startInsert("converted");
            peer.send(block(List.of(new Field("n", DataType.INT8)), -3));
            peer.send(block(List.of()));
            assertThat(peer.answer()).isEqualTo("[]");
            assertThat(peer.ask("SELECT n FROM converted")).isEqualTo("[-3]");
        }
    }

    @Test
    void aParameterStaysAValue() throws IOException {
        try (Peer peer = Peer.loggedIn(server)) {
            assertThat(peer.ask("SELECT {s:String}", "s", 2, "'a\\' OR 1 --'"))
                    .isEqualTo("[a' OR 1 --]");
            assertThat(peer.ask("SELECT {n:Nullable(Int8)} IS NULL", "n", 2, "'\\\\N'"))
                    .isEqualTo("[1]");
        }
    }

    @Test
    void answersAServerThatAsksForItsTablesDelays() throws IOException {
        try (Peer peer = Peer.loggedIn(server)) {
            peer.send(packet(PacketSocket.TABLES_STATUS, 1, "default", "t"));
            byte[] expected = packet(9, 1, "default", "t", 0);
            assertThat(peer.input.readNBytes(expected.length)).isEqualTo(expected);
        }
    }

    @Test
    void refusesWhatIsTooLongOrOutOfTurn() throws IOException {
        try (Peer early = new Peer(server);
                Peer wordy = new Peer(server);
                Peer stray = Peer.loggedIn(server)) {
            early.send(packet(PacketSocket.QUERY));
            assertThat(early.answer()).startsWith("101 ");
            wordy.send(packet(PacketSocket.HELLO, 1 << 30));
            assertThat(wordy.answer()).contains("at most 4096 bytes");
            stray.send(block(NUMBERS, 1));
            assertThat(stray.answer()).startsWith("101 ");
            assertThat(stray.input.read()).isEqualTo(-1);
        }
    }

    @Test
    void tellsAnHttpClientThatItHasTheWrongPort() throws IOException {
        try (Peer peer = new Peer(server)) {
            peer.send("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(peer.input.readAllBytes(), UTF_8)).contains("400", "--http-port");
        }
    }

    @Test
    void limitsConnectionsAndEndsAStalledInsert() throws IOException {
        PortLimits limits =
                new PortLimits(
                        1, Duration.ofMinutes(1), Duration.ofMinutes(1), Duration.ofSeconds(1));
        try (Peer reader = withTable("stalled");
                TcpServer small = TcpServer.start(engine, Endpoint.loopback(0), limits);
                Peer first = Peer.loggedIn(small);
                Peer second = new Peer(small)) {
            second.hello();
            assertThat(second.answer()).startsWith("202 ");
            first.startInsert("stalled");
            first.send(block(NUMBERS, 1));
            assertThat(first.answer()).startsWith("209 ");
            assertThat(reader.ask("SELECT count() FROM stalled")).isEqualTo("[0]");
        }
    }
}
