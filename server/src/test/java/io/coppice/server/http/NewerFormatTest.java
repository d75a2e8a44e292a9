package io.coppice.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.session.Engine;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// A release that is rolled back must not harm what a later one wrote.
class NewerFormatTest {
    @TempDir Path directory;

    @Test
    void aNewerLogIsRefusedAndNothingIsTouched() throws IOException {
        check("commits.log", 4, (byte) 99);
    }

    @Test
    void aNewerFileOfUsersIsRefusedAndNothingIsTouched() throws IOException {
        check("users", "coppice-users ".length(), (byte) '9');
    }

    private void check(String file, int versionAt, byte version) throws IOException {
        try (TestServer server = new TestServer(directory)) {
            server.ask("CREATE USER ann");
            server.ask("CREATE TABLE t ORDER BY number AS SELECT number FROM numbers(100000)");
        }
        byte[] bytes = Files.readAllBytes(directory.resolve(file));
        bytes[versionAt] = version;
        if (file.equals("commits.log")) {
            CRC32C header = new CRC32C();
            header.update(bytes, 0, 8);
            ByteBuffer.wrap(bytes)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(8, (int) header.getValue());
        }
        Files.write(directory.resolve(file), bytes);
        // This release would take these for the remains of a crash.
        Files.writeString(directory.resolve("parts/all_999_0.part"), "newer");
        Files.writeString(
                Files.createDirectories(directory.resolve("spill")).resolve("1.spill"), "newer");
        Map<Path, String> before = contents();
        assertThatThrownBy(() -> Engine.open(directory))
                .hasMessageContaining("later release")
                .isInstanceOfSatisfying(
                        CoppiceException.class,
                        failure ->
                                assertThat(failure.code())
                                        .isEqualTo(ErrorCode.UNKNOWN_FORMAT_VERSION));
        assertThat(contents()).isEqualTo(before);
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.toList()) {
                contents.put(
                        file,
                        Files.isDirectory(file)
                                ? "folder"
                                : HexFormat.of().formatHex(Files.readAllBytes(file)));
            }
        }
        return contents;
    }
}
