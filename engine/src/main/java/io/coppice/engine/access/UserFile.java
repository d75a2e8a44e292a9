package io.coppice.engine.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.syntax.Right;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/// The file `users` of a data directory. Only its owner can read it, and it is replaced as a whole.
/// Names are URL-encoded, and an empty database stands for all.
///
/// ```
/// coppice-users VERSION
/// NAME (VERIFIER | -) NANOSECONDS BYTES [RIGHT:DATABASE]...     for each user
/// CRC32C of all that is above, in hexadecimal
/// ```
public record UserFile(Path directory) {
    private static final String MAGIC = "coppice-users ";
    private static final int VERSION = 1;

    private Path path() {
        return directory.resolve("users");
    }

    /// Nothing if there is no file, as in a directory whose users were never changed.
    public List<User> read() {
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
        if (lines.isEmpty() || !lines.getFirst().matches(MAGIC + "[0-9]{1,9}")) {
            throw damaged("it does not start with " + MAGIC.strip());
        }
        int version = Integer.parseInt(lines.getFirst().substring(MAGIC.length()));
        if (version != VERSION) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT_VERSION,
                    path()
                            + " has format version "
                            + version
                            + ", and this Coppice reads version "
                            + VERSION
                            + ". Open it with a later release");
        }
        if (lines.size() < 3 || !text.equals(sealed(lines.subList(0, lines.size() - 1)))) {
            throw damaged("its checksum does not match");
        }
        return lines.subList(1, lines.size() - 1).stream().map(UserFile::user).toList();
    }

    private CoppiceException damaged(String cause) {
        return new CoppiceException(
                ErrorCode.CORRUPTED_DATA,
                path()
                        + " is damaged: "
                        + cause
                        + ". Restore it, or delete it to lose all users and passwords");
    }

    private static User user(String line) {
        List<String> words = List.of(line.split(" ", -1));
        Set<Rights.Grant> grants = new HashSet<>();
        for (String grant : words.subList(4, words.size())) {
            int colon = grant.indexOf(':');
            String database = URLDecoder.decode(grant.substring(colon + 1), UTF_8);
            grants.add(
                    new Rights.Grant(
                            database.isEmpty() ? null : database,
                            Right.valueOf(grant.substring(0, colon))));
        }
        return User.named(URLDecoder.decode(words.getFirst(), UTF_8))
                .withVerifier(words.get(1).equals("-") ? null : Verifier.parse(words.get(1)))
                .withLimits(
                        new UserLimits(
                                Duration.ofNanos(Long.parseLong(words.get(2))),
                                Long.parseLong(words.get(3))))
                .withGrants(grants);
    }

    private static String line(User user) {
        StringJoiner words =
                new StringJoiner(" ")
                        .add(URLEncoder.encode(user.name(), UTF_8))
                        .add(user.verifier() == null ? "-" : user.verifier().text())
                        .add(Long.toString(user.limits().time().toNanos()))
                        .add(Long.toString(user.limits().memoryBytes()));
        user.rights()
                .sorted()
                .forEach(grant ->
                        words.add(
                                grant.right()
                                        + ":"
                                        + URLEncoder.encode(
                                                Objects.requireNonNullElse(grant.database(), ""),
                                                UTF_8)));
        return words.toString();
    }

    private static String sealed(List<String> lines) {
        String text = String.join("\n", lines) + "\n";
        CRC32C checksum = new CRC32C();
        checksum.update(text.getBytes(UTF_8));
        return text + Long.toHexString(checksum.getValue()) + "\n";
    }

    void write(Collection<User> users) {
        String text =
                sealed(
                        Stream.concat(
                                        Stream.of(MAGIC + VERSION),
                                        users.stream().map(UserFile::line))
                                .toList());
        Path fresh = directory.resolve("users.new");
        try {
            Files.deleteIfExists(fresh);
            Files.createFile(
                    fresh,
                    PosixFilePermissions.asFileAttribute(
                            PosixFilePermissions.fromString("rw-------")));
            Files.writeString(fresh, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.move(fresh, path(), StandardCopyOption.ATOMIC_MOVE);
            try (FileChannel folder = FileChannel.open(directory)) {
                folder.force(true);
            }
        } catch (IOException failure) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR,
                    "Cannot write " + path() + ": " + failure,
                    failure);
        }
    }
}
