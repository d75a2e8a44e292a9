package io.coppice.cluster.replica.log;

import io.coppice.storage.schema.TableSchema;
import java.util.Map;

/// A table as of one position of its log. It never changes.
///
/// @param mutation the position of the last entry that changed rows or the definition
/// @param loss the position of the last entry that gave up lost parts
/// @param parts by key, in the order that they were added
public record Contents(
        long position,
        long mutation,
        long loss,
        SharedDefinition definition,
        Map<String, SharedPart> parts) {
    /// Before the first entry.
    public static final Contents NONE =
            new Contents(0, 0, 0, new SharedDefinition("", TableSchema.NONE), Map.of());
}
