package io.coppice.capture.stream;

import io.coppice.core.text.TextBuffer;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/// Blocks of bytes in a file that has no name, so that a crash leaves nothing behind. It is written
/// first, and read after.
public final class Spool implements AutoCloseable {
    private final FileChannel file;

    public Spool(Path folder) {
        try {
            file =
                    FileChannel.open(
                            Files.createTempFile(Files.createDirectories(folder), "spool", null),
                            StandardOpenOption.READ,
                            StandardOpenOption.WRITE,
                            StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public void append(TextBuffer block) {
        ByteBuffer[] pieces = {
            ByteBuffer.allocate(Integer.BYTES).putInt(0, block.size()),
            ByteBuffer.wrap(block.bytes(), 0, block.size())
        };
        try {
            while (pieces[0].hasRemaining() || pieces[1].hasRemaining()) {
                long _ = file.write(pieces);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /// Hands over each block, which is good only during that call.
    public void forEachBlock(Consumer<TextBuffer> consumer) {
        try {
            long size = file.size();
            DataInputStream in = new DataInputStream(Channels.newInputStream(file.position(0)));
            TextBuffer block = new TextBuffer();
            for (long at = 0; at < size; at += Integer.BYTES + block.size()) {
                int length = in.readInt();
                block.clear();
                in.readFully(block.reserve(length), 0, length);
                block.resize(length);
                consumer.accept(block);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
