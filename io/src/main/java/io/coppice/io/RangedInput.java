package io.coppice.io;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.List;

/// An open file, of which any range can be read. It has no position, so several threads may read
/// it.
public interface RangedInput extends Closeable {
    long size() throws IOException;

    /// Reads some bytes from a position on, and returns their count, or -1 at the end.
    int read(long position, ByteBuffer target) throws IOException;

    /// The same file, for a reader that knows what it will read. A file that is far away fetches
    /// just those ranges, ahead of need. Close the result in place of this.
    ///
    /// @param runs each is read from its first range to its last, side by side with the others
    default RangedInput expecting(List<List<ByteRange>> runs) throws IOException {
        return this;
    }

    /// The bytes from a position on. Closing them leaves this open.
    default InputStream from(long position) {
        return Channels.newInputStream(new RangedChannel(this, position, () -> {}));
    }

    /// This as a library may want it. Closing that closes this.
    default SeekableByteChannel asChannel() {
        return new RangedChannel(this, 0, this);
    }
}
