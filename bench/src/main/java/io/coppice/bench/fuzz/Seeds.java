package io.coppice.bench.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// The inputs that each fuzzer starts from.
final class Seeds {
    private static final int LONGEST_STATEMENT = 400;
    private static final int PROTOCOL_3 = 3 << 16;

    /// What every statement runs under.
    static final Map<String, String> LIMITS =
            Map.of(
                    "max_execution_time",
                    "0.2",
                    "max_memory_usage",
                    "100000000",
                    "max_threads",
                    "1",
                    "log_queries",
                    "0");

    private Seeds() {}

    static List<byte[]> of(String target, Path home) throws IOException {
        Path resources = home.resolve("server/src/test/resources");
        List<byte[]> seeds = new ArrayList<>();
        switch (target) {
            case "sql" -> {
                for (Path file : files(resources, ".slt")) {
                    for (String block : Files.readString(file).split("\n\n", -1)) {
                        String sql =
                                block.replaceFirst("(?s)\n----.*", "")
                                        .replaceAll("(?m)^(#|query|statement).*\n", "");
                        seeds.add(
                                sql.length() > LONGEST_STATEMENT
                                        ? new byte[0]
                                        : sql.getBytes(UTF_8));
                    }
                }
                Stream.of(
                                "SELECT s, sum(n), max(f), uniq(d) FROM t WHERE toYear(ts) = 2024 AND m < 7.5 GROUP BY ROLLUP (s) ORDER BY 2 DESC LIMIT 3",
                                "SELECT x.n, lag(y.f) OVER (PARTITION BY x.s ORDER BY x.d) FROM t x LEFT JOIN t y ON x.n = y.n + 1 WHERE x.n IN (SELECT a[1] FROM t)")
                        .forEach(sql -> seeds.add(sql.getBytes(UTF_8)));
            }
            case "part" -> {
                for (Path file : files(resources.resolve("frozen"), ".part")) {
                    seeds.add(Files.readAllBytes(file));
                }
            }
            case "file" -> {
                for (String format : FileTarget.FORMATS) {
                    Process local =
                            new ProcessBuilder(
                                            home.resolve("coppice").toString(),
                                            "local",
                                            "--quiet",
                                            "-q",
                                            "SELECT number AS n, 'a\"é' AS s, nullIf(n / 3, 0) AS f, toDate('2024-02-20') AS d, toDateTime64(d, 3) AS ts, toDecimal32(n, 2) AS m, [n] AS a, map(toLowCardinality('k'), n) AS p FROM numbers(3) FORMAT "
                                                    + format)
                                    .start();
                    seeds.add(choosing(seeds.size(), local.getInputStream().readAllBytes()));
                }
                seeds.add(
                        choosing(
                                0,
                                "\uFEFFSales\r\nday;total\r\n13.04.2024;1.234,5\r\n\r\n"
                                        .getBytes(UTF_8)));
            }
            case "tcp" -> seeds.addAll(TcpTarget.seeds());
            default -> {
                seeds.add(
                        choosing(
                                0,
                                "POST /?max_execution_time=1&compress=1&param_x=1 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n10\r\nSELECT {x:UInt8}\r\n0\r\n\r\n"
                                        .getBytes(UTF_8)));
                seeds.add(
                        choosing(
                                0,
                                "GET /?query=SELECT+1&default_format=JSON&session_id=a HTTP/1.0\r\nAuthorization: Basic ZGVmYXVsdDo=\r\nContent-Encoding: gzip\r\n\r\n"
                                        .getBytes(UTF_8)));
                seeds.add(choosing(1, login()));
                seeds.add(
                        choosing(
                                2,
                                messages(
                                        "QBEGIN; SELECT * FROM t; SHOW timezone; COMMIT\0",
                                        "QCOPY t TO STDOUT (FORMAT csv)\0")));
                seeds.add(choosing(2, messages("QCOPY t (n, s) FROM STDIN\0", "d1\ta\\n\n", "c")));
                seeds.add(
                        choosing(
                                2,
                                messages(
                                        "Ps\0SELECT * FROM t WHERE n > $1\0\0\1\0\0\0\027",
                                        "DSs\0",
                                        "Bp\0s\0\0\1\0\1\0\1\0\0\0\4\0\0\0\5\0\1\0\1",
                                        "Ep\0\0\0\0\2",
                                        "CPp\0",
                                        "S")));
            }
        }
        return seeds;
    }

    private static List<Path> files(Path folder, String suffix) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }

    private static byte[] choosing(int choice, byte[] rest) {
        return ByteBuffer.allocate(1 + rest.length).put((byte) choice).put(rest).array();
    }

    /// PostgreSQL's messages, each from its type and its body.
    private static byte[] messages(String... texts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (String text : texts) {
            all.writeBytes(
                    ByteBuffer.allocate(text.length() + 4)
                            .put((byte) text.charAt(0))
                            .putInt(text.length() + 3)
                            .put(text.substring(1).getBytes(UTF_8))
                            .array());
        }
        return all.toByteArray();
    }

    /// PostgreSQL's first message.
    static byte[] login() {
        StringBuilder pairs = new StringBuilder("user\0default\0");
        LIMITS.forEach((name, value) -> pairs.append(name).append('\0').append(value).append('\0'));
        byte[] text = pairs.append('\0').toString().getBytes(UTF_8);
        return ByteBuffer.allocate(8 + text.length)
                .putInt(8 + text.length)
                .putInt(PROTOCOL_3)
                .put(text)
                .array();
    }
}
