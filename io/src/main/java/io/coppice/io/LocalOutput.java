package io.coppice.io;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;

/// Writes to a hidden file beside the target, which takes the target's name when it is whole.
final class LocalOutput implements AtomicOutput {
    private final Path target;
    private final WritableLocation.IfExists ifExists;
    private final Path temporary;
    private final FileChannel channel;
    private final OutputStream stream;

    LocalOutput(Path path, WritableLocation.IfExists ifExists) throws IOException {
        boolean exists = Files.exists(path);
        if (exists && ifExists == WritableLocation.IfExists.FAIL) {
            throw new FileAlreadyExistsException(path.toString());
        }
        // A link stays a link.
        this.target = exists ? path.toRealPath() : path.toAbsolutePath();
        this.ifExists = ifExists;
        temporary = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
        // Nobody may read the new rows who could not read the old ones.
        PosixFileAttributeView old =
                exists ? Files.getFileAttributeView(target, PosixFileAttributeView.class) : null;
        channel =
                FileChannel.open(
                        temporary,
                        Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                        old == null
                                ? new FileAttribute<?>[0]
                                : new FileAttribute<?>[] {
                                    PosixFilePermissions.asFileAttribute(
                                            old.readAttributes().permissions())
                                });
        stream =
                new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16) {
                    @Override
                    public void close() {}
                };
    }

    @Override
    public OutputStream stream() {
        return stream;
    }

    @Override
    public void commit() throws IOException {
        stream.flush();
        if (ifExists == WritableLocation.IfExists.APPEND && Files.exists(target)) {
            append();
            return;
        }
        channel.force(false);
        channel.close();
        if (ifExists == WritableLocation.IfExists.REPLACE) {
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } else {
            Files.move(temporary, target);
        }
    }

    /// No file system appends atomically, so what a failure leaves is cut off again.
    private void append() throws IOException {
        try (FileChannel end = FileChannel.open(target, StandardOpenOption.APPEND)) {
            long size = end.size();
            try {
                Files.copy(temporary, Channels.newOutputStream(end));
                end.force(false);
            } catch (IOException failure) {
                end.truncate(size);
                throw failure;
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            Files.deleteIfExists(temporary);
        }
    }
}
