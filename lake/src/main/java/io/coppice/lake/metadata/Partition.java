package io.coppice.lake.metadata;

import java.util.List;
import java.util.Optional;

/// The partition of a file. Two are equal if the same deletes apply to them.
///
/// @param values one of the [SingleValues] for each field
public record Partition(int specId, List<PartitionField> fields, List<Optional<Object>> values) {
    /// Whether its spec divides nothing. A `void` field is what version 1 leaves of a dropped one.
    public boolean isWholeTable() {
        return fields.stream().allMatch(field -> field.transform().equals("void"));
    }

    /// The place of the value that all rows have in a column, or -1.
    public int identityOf(int column) {
        return fields.indexOf(new PartitionField(column, "identity", 0));
    }
}
