package io.coppice.storage.reduce;

import io.coppice.core.vector.Batch;

/// Flat rows, of which some neighbours form groups: group `g` is the rows from `starts[g]` up to
/// `starts[g + 1]`.
@SuppressWarnings("ArrayRecordComponent") // Borrowed for one batch, and never compared.
record KeyGroups(Batch rows, int[] starts) {
    int count() {
        return starts.length - 1;
    }
}
