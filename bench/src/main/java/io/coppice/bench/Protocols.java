package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.bench.packets.NativePackets;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.type.Field;
import io.coppice.engine.spi.InputContexts;
import io.coppice.formats.block.BinaryStream;
import io.coppice.formats.block.BlockReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Inserts the table of `frames` as RowBinary over HTTP, as Native over HTTP, and through the
/// native protocol. The rows are encoded beforehand, so the times are the server's.
final class Protocols {
    private static final int RUNS = 3;
    private static final String CHECK =
            "SELECT count(*), sum(a), sum(length(url)), max(many) FROM ";

    private static final MemoryBudget UNCOUNTED =
            new MemoryBudget() {
                @Override
                public void reserve(long bytes, String purpose) {}

                @Override
                public boolean tryReserve(long bytes) {
                    return true;
                }

                @Override
                public void release(long bytes) {}
            };

    private interface Insert {
        void run() throws IOException;
    }

    private Protocols() {}

    static boolean run(Setup setup) throws IOException {
        QuerySuite frames = QuerySuite.named("frames");
        Path folder = Setup.emptied(setup.directory().resolve("encoded"));
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        try (EngineProcess server =
                setup.coppice("protocols", "--tcp-port", String.valueOf(port))) {
            frames.load(server, setup.scaled(frames.fullRows()), "");
            Path rows = export(server, "RowBinary", 0, folder.resolve("rows"));
            Path blocks = export(server, "Native", 0, folder.resolve("blocks"));
            Path packets =
                    packets(
                            export(
                                    server,
                                    "Native",
                                    NativePackets.LAYOUT.revision(),
                                    folder.resolve("numbered")));
            Map<String, Insert> ways = new LinkedHashMap<>();
            ways.put("RowBinary over HTTP", () -> post(server, "RowBinary", rows));
            ways.put("Native over HTTP", () -> post(server, "Native", blocks));
            ways.put("the native protocol", () -> send(port, packets));
            return compare(server, ways);
        }
    }

    private static boolean compare(EngineProcess server, Map<String, Insert> ways)
            throws IOException {
        Figures.header("insert as", "ms", "over RowBinary", "answers");
        List<Double> medians = new ArrayList<>();
        boolean agreed = true;
        for (Map.Entry<String, Insert> way : ways.entrySet()) {
            List<Double> runs = new ArrayList<>();
            for (int run = 0; run < RUNS; run++) {
                server.ask("DROP TABLE IF EXISTS copied SYNC");
                server.ask("CREATE TABLE copied AS f");
                long start = System.nanoTime();
                way.getValue().run();
                runs.add((System.nanoTime() - start) / 1e6);
            }
            medians.add(Figures.median(runs));
            boolean agrees = server.ask(CHECK + "copied").equals(server.ask(CHECK + "f"));
            agreed &= agrees;
            Figures.row(
                    way.getKey(),
                    medians.getLast(),
                    medians.getLast() / medians.getFirst(),
                    agrees ? "agree" : "DIFFER");
        }
        return agreed;
    }

    private static HttpURLConnection request(EngineProcess server, String sql, int revision)
            throws IOException {
        return (HttpURLConnection)
                URI.create(
                                "http://"
                                        + server.address()
                                        + "/?client_protocol_version="
                                        + revision
                                        + "&query="
                                        + URLEncoder.encode(sql, UTF_8))
                        .toURL()
                        .openConnection();
    }

    private static Path export(EngineProcess server, String format, int revision, Path file)
            throws IOException {
        try (InputStream answer =
                request(server, "SELECT * FROM f ORDER BY id FORMAT " + format, revision)
                        .getInputStream()) {
            Files.copy(answer, file);
        }
        return file;
    }

    /// All that a client sends for one INSERT of the blocks in a file.
    private static Path packets(Path blocks) throws IOException {
        Path packets = blocks.resolveSibling("packets");
        try (InputStream ahead = Files.newInputStream(blocks);
                InputStream bytes = Files.newInputStream(blocks);
                OutputStream out = Files.newOutputStream(packets)) {
            out.write(NativePackets.hello());
            out.write(NativePackets.query("INSERT INTO copied VALUES", Map.of(), Map.of()));
            out.write(NativePackets.end());
            BinaryStream stream = new BinaryStream(ahead);
            BlockReader reader =
                    new BlockReader(
                            stream,
                            "The table",
                            NativePackets.LAYOUT,
                            InputContexts::type,
                            UNCOUNTED);
            while (stream.hasMore()) {
                out.write(NativePackets.data(""));
                out.write(bytes.readNBytes(Math.toIntExact(reader.read(Field::type).bytes())));
            }
            out.write(NativePackets.end());
        }
        return packets;
    }

    private static void post(EngineProcess server, String format, Path file) throws IOException {
        HttpURLConnection request = request(server, "INSERT INTO copied FORMAT " + format, 0);
        request.setDoOutput(true);
        request.setFixedLengthStreamingMode(Files.size(file));
        copy(file, request.getOutputStream());
        request.getInputStream().close();
    }

    /// The server hangs up once it has answered. What it has stored is checked afterwards.
    private static void send(int port, Path packets) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            copy(packets, socket.getOutputStream());
            socket.shutdownOutput();
            socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        }
    }

    private static void copy(Path file, OutputStream out) throws IOException {
        byte[] buffer = new byte[1 << 20];
        try (InputStream in = Files.newInputStream(file)) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                out.write(buffer, 0, count);
            }
        }
    }
}
