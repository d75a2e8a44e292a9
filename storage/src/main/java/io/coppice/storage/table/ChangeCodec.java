package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.schema.SchemaCodec;
import io.coppice.storage.schema.TableDefinition;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/// A change as bytes: a tag (u8), and then its components in order. A new kind of change, such as
/// inline rows or a delete bitmap, takes a new tag.
final class ChangeCodec {
    private static final int CREATE_DATABASE = 1;
    private static final int DROP_DATABASE = 2;
    private static final int CREATE_TABLE = 3;
    private static final int ALTER_TABLE = 4;
    private static final int DROP_TABLE = 5;
    private static final int TRUNCATE_TABLE = 6;
    private static final int ADD_PART = 7;
    private static final int REMOVE_PART = 8;

    private ChangeCodec() {}

    static void write(Change change, ByteSink sink) {
        switch (change) {
            case Change.CreateDatabase(String name) ->
                    tagged(CREATE_DATABASE, sink).writeString(name);
            case Change.DropEmptyDatabase(String name) ->
                    tagged(DROP_DATABASE, sink).writeString(name);
            case Change.DropDatabase(String name) -> tagged(DROP_DATABASE, sink).writeString(name);
            case Change.CreateTable(TableDefinition definition) ->
                    writeDefinition(definition, tagged(CREATE_TABLE, sink));
            case Change.AlterTable alter ->
                    writeDefinition(alter.after(), tagged(ALTER_TABLE, sink));
            case Change.DropTable(long tableId) -> tagged(DROP_TABLE, sink).writeCount(tableId);
            case Change.TruncateTable(long tableId) ->
                    tagged(TRUNCATE_TABLE, sink).writeCount(tableId);
            case Change.AddPart(long tableId, Part part) -> {
                tagged(ADD_PART, sink).writeCount(tableId);
                writeEntry(part.entry(), sink);
            }
            case Change.RemovePart(long tableId, long partId) -> {
                tagged(REMOVE_PART, sink).writeCount(tableId);
                sink.writeCount(partId);
            }
        }
    }

    static Change read(ByteSource source, Function<PartEntry, Part> parts) {
        int tag = source.readByte();
        return switch (tag) {
            case CREATE_DATABASE -> new Change.CreateDatabase(source.readString());
            case DROP_DATABASE -> new Change.DropDatabase(source.readString());
            case CREATE_TABLE -> new Change.CreateTable(readDefinition(source));
            case ALTER_TABLE -> new Change.AlterTable(null, readDefinition(source));
            case DROP_TABLE -> new Change.DropTable(source.readCount());
            case TRUNCATE_TABLE -> new Change.TruncateTable(source.readCount());
            case ADD_PART -> new Change.AddPart(source.readCount(), parts.apply(readEntry(source)));
            case REMOVE_PART -> new Change.RemovePart(source.readCount(), source.readCount());
            default ->
                    throw new CoppiceException(
                            ErrorCode.UNKNOWN_FORMAT_VERSION,
                            CommitLog.FILE_NAME
                                    + " holds a change of the unknown kind "
                                    + tag
                                    + ": open it with a later release");
        };
    }

    private static ByteSink tagged(int tag, ByteSink sink) {
        sink.writeByte(tag);
        return sink;
    }

    private static void writeDefinition(TableDefinition definition, ByteSink sink) {
        sink.writeCount(definition.id());
        sink.writeString(definition.database());
        sink.writeString(definition.name());
        SchemaCodec.write(definition.schema(), sink);
        sink.writeList(
                new TreeMap<>(definition.properties()).entrySet(),
                property -> {
                    sink.writeString(property.getKey());
                    sink.writeString(property.getValue());
                });
    }

    private static TableDefinition readDefinition(ByteSource source) {
        return new TableDefinition(
                source.readCount(),
                source.readString(),
                source.readString(),
                SchemaCodec.read(source),
                source.readList(() -> Map.entry(source.readString(), source.readString())).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    private static void writeEntry(PartEntry entry, ByteSink sink) {
        sink.writeCount(entry.id());
        sink.writeString(entry.partitionId());
        sink.writeCount(entry.arrival());
        sink.writeCount(entry.level());
        sink.writeCount(entry.rows());
        sink.writeCount(entry.bytes());
        sink.writeNumber(entry.written().getEpochSecond());
    }

    private static PartEntry readEntry(ByteSource source) {
        return new PartEntry(
                source.readCount(),
                source.readString(),
                source.readCount(),
                source.readSize(),
                source.readCount(),
                source.readCount(),
                Instant.ofEpochSecond(source.readNumber()));
    }
}
