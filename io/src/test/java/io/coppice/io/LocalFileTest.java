package io.coppice.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.io.WritableLocation.IfExists;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFileTest {
    @Test
    void rangesAreReadApartFromEachOther() throws IOException {
        LocalFile file = LocalFile.spool(new ByteArrayInputStream("0123456789".getBytes(UTF_8)));
        try (RangedInput input = file.open()) {
            file.delete();
            InputStream late = input.from(7);
            try (InputStream early = input.from(2)) {
                assertThat(late.readNBytes(1)).asString().isEqualTo("7");
                assertThat(early.readNBytes(3)).asString().isEqualTo("234");
            }
            assertThat(late.readAllBytes()).asString().isEqualTo("89");
            assertThat(input.from(input.size()).read()).isEqualTo(-1);
        }
        assertThat(file.path()).doesNotExist();
    }

    private static void write(Path path, IfExists ifExists, String text, boolean commits)
            throws IOException {
        try (AtomicOutput output = new LocalFile(path).create(ifExists)) {
            output.stream().write(text.getBytes(UTF_8));
            output.stream().close();
            if (commits) {
                output.commit();
            }
        }
    }

    @Test
    void onlyWhatIsCommittedShows(@TempDir Path folder) throws IOException {
        Path path = folder.resolve("out");
        for (IfExists ifExists : IfExists.values()) {
            write(path, ifExists, "lost", false);
        }
        assertThat(folder).isEmptyDirectory();
        write(path, IfExists.APPEND, "a", true);
        write(path, IfExists.APPEND, "b", true);
        write(path, IfExists.APPEND, "lost", false);
        write(path, IfExists.REPLACE, "lost", false);
        assertThatThrownBy(() -> write(path, IfExists.FAIL, "lost", true))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThat(path).hasContent("ab");
        assertThat(folder.toFile().list()).containsExactly("out");
    }

    @Test
    void aReplacedFileStaysPrivateAndLinkedTo(@TempDir Path folder) throws IOException {
        Path path = Files.writeString(folder.resolve("out"), "old");
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
        write(
                Files.createSymbolicLink(folder.resolve("link"), path),
                IfExists.REPLACE,
                "new",
                true);
        assertThat(path).hasContent("new");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                .isEqualTo("rw-------");
    }

    @Test
    void heldBytesComeBackInOrder() throws IOException {
        HeldBytes held = new HeldBytes(4);
        for (String piece : List.of("012", "345", "67890", "a")) {
            held.write(piece.getBytes(UTF_8));
        }
        try (InputStream all = held.read()) {
            assertThat(all).hasContent("01234567890a");
        }
    }
}
