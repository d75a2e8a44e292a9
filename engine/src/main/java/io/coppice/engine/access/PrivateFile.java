package io.coppice.engine.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.file.FileErrors;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/// A text file of the data directory that only its owner can read, and that is replaced as a whole.
///
/// ```
/// coppice-NAME VERSION
/// any lines
/// CRC32C of all that is above, in hexadecimal
/// ```
///
/// @param version the one that is written. Earlier ones are read too.
/// @param fewestLines a file with fewer is damaged
/// @param holds what is lost with it
public record PrivateFile(Path directory, String name, int version, int fewestLines, String holds) {
    private Path path() {
        return directory.resolve(name);
    }

    private String magic() {
        return "coppice-" + name + " ";
    }

    /// Nothing if there is no file.
    public List<String> read() {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        String text;
        try {
            text = new String(Files.readAllBytes(path()), UTF_8);
        } catch (NoSuchFileException _) {
            return List.of();
        } catch (IOException failure) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE, "Cannot read " + path() + ": " + failure, failure);
        }
        List<String> lines = text.lines().toList();
        if (lines.isEmpty() || !lines.getFirst().matches(magic() + "[0-9]{1,9}")) {
            throw damaged("it does not start with " + magic().strip());
        }
        int found = Integer.parseInt(lines.getFirst().substring(magic().length()));
        if (found < 1 || found > version) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT_VERSION,
                    path()
                            + " has format version "
                            + found
                            + ", and this Coppice reads version "
                            + version
                            + ". Open it with a later release");
        }
        if (lines.size() < fewestLines + 2
                || !text.equals(sealed(lines.subList(0, lines.size() - 1)))) {
            throw damaged("its checksum does not match");
        }
        return lines.subList(1, lines.size() - 1);
    }

    private CoppiceException damaged(String cause) {
        return new CoppiceException(
                ErrorCode.CORRUPTED_DATA,
                path() + " is damaged: " + cause + ". Restore it, or delete it to lose " + holds);
    }

    private static String sealed(List<String> lines) {
        String text = String.join("\n", lines) + "\n";
        CRC32C checksum = new CRC32C();
        checksum.update(text.getBytes(UTF_8));
        return text + Long.toHexString(checksum.getValue()) + "\n";
    }

    public void write(List<String> lines) {
        String text = sealed(Stream.concat(Stream.of(magic() + version), lines.stream()).toList());
        Path fresh = directory.resolve(name + ".new");
        boolean replaced = false;
        try {
            Files.deleteIfExists(fresh);
            Files.createFile(
                    fresh,
                    PosixFilePermissions.asFileAttribute(
                            PosixFilePermissions.fromString("rw-------")));
            try (FileOutputStream output = new FileOutputStream(fresh.toFile())) {
                output.write(text.getBytes(UTF_8));
                output.getFD().sync();
            }
            // It is opened first, so that a lack of descriptors changes nothing.
            try (FileChannel folder = FileChannel.open(directory)) {
                Files.move(fresh, path(), StandardCopyOption.ATOMIC_MOVE);
                replaced = true;
                folder.force(true);
            }
        } catch (IOException failure) {
            CoppiceException coded = FileErrors.cannotWrite(path(), failure);
            throw replaced ? FileErrors.inDoubt(coded) : coded;
        }
    }
}
