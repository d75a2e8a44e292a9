package io.coppice.engine.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.engine.access.PrivateFile;
import io.coppice.io.s3.S3Address;
import io.coppice.io.s3.S3Login;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.cold.DiskDefinition;
import io.coppice.storage.file.FileErrors;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The [PrivateFile] `disks`, with a line for each disk. All text is URL-encoded.
///
/// ```
/// NAME URL CACHE_BYTES OWNER [KEY_ID SECRET_KEY [SESSION_TOKEN]]
/// ```
///
/// A cache of 0 bytes is the default one. The owner is the inode of the folder `cold` in the data
/// directory that may write to the disk. It stays when the directory is renamed, and a copy has
/// another.
public record DiskFile(Path directory) {
    /// One line.
    record Entry(String name, S3Address address, S3Login login, long cacheBytes, String owner) {}

    private PrivateFile file() {
        return new PrivateFile(directory, "disks", 1, 0, "the addresses and keys of the disks");
    }

    /// Tells a tier of all disks.
    public void load(ColdTier cold) {
        read().values().forEach(entry -> cold.define(definition(entry)));
    }

    /// Fails if the file is damaged, or too new.
    public void check() {
        Map<String, Entry> _ = read();
    }

    Map<String, Entry> read() {
        Map<String, Entry> entries = new TreeMap<>();
        for (String line : file().read()) {
            List<String> words =
                    Stream.of(line.split(" ", -1))
                            .map(word -> URLDecoder.decode(word, UTF_8))
                            .toList();
            S3Login login =
                    words.size() == 4
                            ? new S3Login.Ambient()
                            : new S3Login.Keys(
                                    words.get(4),
                                    words.get(5),
                                    words.size() > 6 ? words.get(6) : null);
            entries.put(
                    words.getFirst(),
                    new Entry(
                            words.getFirst(),
                            S3Address.parse(words.get(1)),
                            login,
                            Long.parseLong(words.get(2)),
                            words.get(3)));
        }
        return entries;
    }

    void write(Collection<Entry> entries) {
        file().write(entries.stream().map(DiskFile::line).toList());
    }

    private static String line(Entry entry) {
        return Stream.concat(
                        Stream.of(
                                entry.name,
                                entry.address.toString(),
                                Long.toString(entry.cacheBytes),
                                entry.owner),
                        entry.login instanceof S3Login.Keys keys
                                ? Stream.concat(
                                        Stream.of(keys.id(), keys.secret()),
                                        Stream.ofNullable(keys.sessionToken()))
                                : Stream.empty())
                .map(word -> URLEncoder.encode(word, UTF_8))
                .collect(Collectors.joining(" "));
    }

    DiskDefinition definition(Entry entry) {
        long heap = Runtime.getRuntime().maxMemory();
        return new DiskDefinition(
                entry.name,
                entry.address,
                entry.login,
                entry.cacheBytes == 0 ? heap / 8 : Math.min(entry.cacheBytes, heap / 2),
                entry.owner.equals(identity()));
    }

    /// What tells this directory from its copies. It is empty until there is a folder `cold`.
    String identity() {
        try {
            return String.valueOf(Files.getAttribute(ColdTier.folder(directory), "unix:ino"));
        } catch (NoSuchFileException _) {
            return "";
        } catch (IOException failure) {
            throw FileErrors.cannotRead(ColdTier.folder(directory), failure);
        }
    }
}
