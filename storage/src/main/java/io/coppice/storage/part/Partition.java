package io.coppice.storage.part;

import io.coppice.core.expression.Literal;
import io.coppice.core.function.system.PartitionIds;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.schema.ExpressionCodec;
import java.util.List;

/// The value of a table's partition key.
///
/// @param id as [PartitionIds] makes it
/// @param values one for each expression of the key
public record Partition(String id, List<Literal> values) {

    public static Partition of(List<Literal> values) {
        return new Partition(PartitionIds.of(values), values);
    }

    public void write(ByteSink sink) {
        sink.writeString(id);
        sink.writeList(values, value -> ExpressionCodec.write(value, sink));
    }

    public static Partition read(ByteSource source) {
        return new Partition(
                source.readString(), source.readList(() -> (Literal) ExpressionCodec.read(source)));
    }
}
