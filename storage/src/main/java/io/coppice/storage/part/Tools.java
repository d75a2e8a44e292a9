package io.coppice.storage.part;

import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import java.lang.ref.SoftReference;
import java.util.concurrent.ConcurrentLinkedDeque;

/// What one thread encodes blocks with. All writers share them, since a part may be too small to
/// earn back buffers of its own.
record Tools(Scratch scratch, ByteSink tail) {
    private static final long MOST_KEPT_BYTES = 32L << 20;
    private static final ConcurrentLinkedDeque<SoftReference<Tools>> IDLE =
            new ConcurrentLinkedDeque<>();

    static Tools borrow() {
        for (SoftReference<Tools> kept = IDLE.poll(); kept != null; kept = IDLE.poll()) {
            Tools tools = kept.get();
            if (tools != null) {
                return tools;
            }
        }
        return new Tools(new Scratch(), new ByteSink());
    }

    void giveBack() {
        scratch.release(0);
        if (scratch.heldBytes() + tail.array().length <= MOST_KEPT_BYTES) {
            IDLE.push(new SoftReference<>(this));
        }
    }
}
