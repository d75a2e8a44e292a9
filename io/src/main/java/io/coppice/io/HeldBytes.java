package io.coppice.io;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/// Bytes that are written, and then read back once. Many of them wait in a temporary file without a
/// name, which is gone when they have been read, or when this is forgotten.
public final class HeldBytes extends OutputStream {
    private final int mostInMemory;
    private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
    private @Nullable FileChannel file;

    public HeldBytes(int mostInMemory) {
        this.mostInMemory = mostInMemory;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        memory.write(bytes, from, length);
        if (memory.size() > mostInMemory) {
            if (file == null) {
                file =
                        FileChannel.open(
                                Files.createTempFile("coppice-", null),
                                StandardOpenOption.READ,
                                StandardOpenOption.WRITE,
                                StandardOpenOption.DELETE_ON_CLOSE);
            }
            memory.writeTo(Channels.newOutputStream(file));
            memory.reset();
        }
    }

    /// All that was written. The caller closes it.
    public InputStream read() throws IOException {
        InputStream rest = new ByteArrayInputStream(memory.toByteArray());
        return file == null
                ? rest
                : new SequenceInputStream(Channels.newInputStream(file.position(0)), rest);
    }
}
