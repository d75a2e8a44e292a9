package io.coppice.io;

import java.io.IOException;

/// Where a file's bytes can go.
public interface WritableLocation {
    /// What becomes of a file that is there already.
    enum IfExists {
        FAIL,
        REPLACE,
        APPEND
    }

    /// Starts to write. The caller closes the output.
    AtomicOutput create(IfExists ifExists) throws IOException;
}
