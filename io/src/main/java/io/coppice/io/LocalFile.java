package io.coppice.io;

import io.coppice.io.WritableLocation.IfExists;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/// A file on this machine.
public record LocalFile(Path path) implements Location, WritableLocation {
    /// Copies a stream to a temporary file, for a format that is read from its end. The caller
    /// deletes it.
    public static LocalFile spool(InputStream stream) throws IOException {
        LocalFile file = new LocalFile(Files.createTempFile("coppice-", null));
        try (OutputStream copy = Files.newOutputStream(file.path)) {
            stream.transferTo(copy);
        } catch (IOException | RuntimeException failure) {
            file.delete();
            throw failure;
        }
        return file;
    }

    /// What is open stays readable.
    public void delete() throws IOException {
        Files.deleteIfExists(path);
    }

    @Override
    public InputStream stream() throws IOException {
        return Files.newInputStream(path);
    }

    @Override
    public boolean isPipe() {
        return Files.exists(path) && !Files.isRegularFile(path);
    }

    @Override
    public RangedInput open() throws IOException {
        return new Opened(FileChannel.open(path));
    }

    @Override
    public AtomicOutput create(IfExists ifExists) throws IOException {
        return new LocalOutput(path, ifExists);
    }

    @Override
    public long estimatedSize() {
        return path.toFile().length();
    }

    private record Opened(FileChannel channel) implements RangedInput {
        @Override
        public long size() throws IOException {
            return channel.size();
        }

        @Override
        public int read(long position, ByteBuffer target) throws IOException {
            return channel.read(target, position);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
