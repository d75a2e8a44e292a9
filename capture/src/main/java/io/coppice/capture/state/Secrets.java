package io.coppice.capture.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.capture.value.Document;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Keeps each capture's password and token in a file that only its owner can read, out of the
/// commit log and of backups.
public record Secrets(Path folder) {
    private static final String VERSION = "1";

    /// What nobody else may see.
    public record Entry(@Nullable String password, String token) {
        @Override
        public String toString() {
            return "(hidden)";
        }
    }

    public void write(String name, Entry entry) {
        byte[] text =
                new Document()
                        .with("version", VERSION)
                        .with("password", entry.password)
                        .with("token", entry.token)
                        .toString()
                        .getBytes(UTF_8);
        try {
            Files.createDirectories(
                    folder,
                    PosixFilePermissions.asFileAttribute(
                            PosixFilePermissions.fromString("rwx------")));
            Path fresh = folder.resolve(name + ".new");
            Files.deleteIfExists(fresh);
            Files.createFile(
                    fresh,
                    PosixFilePermissions.asFileAttribute(
                            PosixFilePermissions.fromString("rw-------")));
            Files.write(fresh, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(fresh, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
            for (Path directory :
                    List.of(folder, requireNonNull(folder.toAbsolutePath().getParent()))) {
                try (FileChannel channel = FileChannel.open(directory)) {
                    channel.force(true);
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public Optional<Entry> read(String name) {
        try {
            Document document = Document.parse(Files.readString(folder.resolve(name)));
            if (!document.text("version").equals(VERSION)) {
                throw new CoppiceException(
                        ErrorCode.UNKNOWN_FORMAT_VERSION,
                        folder.resolve(name)
                                + " has version "
                                + document.text("version")
                                + ", and this Coppice reads version "
                                + VERSION);
            }
            return Optional.of(
                    new Entry(document.optionalText("password"), document.text("token")));
        } catch (NoSuchFileException | IllegalArgumentException missingOrDamaged) {
            return Optional.empty();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public void delete(String name) {
        try {
            Files.deleteIfExists(folder.resolve(name));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
