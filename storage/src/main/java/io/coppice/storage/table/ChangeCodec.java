package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.encoding.Block;
import io.coppice.storage.encoding.BlockEncoder;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.Disk;
import io.coppice.storage.log.CommitLog;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Marks;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.Curve;
import io.coppice.storage.schema.ExpressionCodec;
import io.coppice.storage.schema.SchemaCodec;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TypeCodec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/// A change as bytes: a tag (u8), and then its components in order. A new kind of change takes a
/// new tag.
///
/// An added part is followed by its summary, if that is known. Inline rows are their count, and for
/// each column its id, its type and a block.
final class ChangeCodec {
    private static final int CREATE_DATABASE = 1;
    private static final int DROP_DATABASE = 2;
    private static final int CREATE_TABLE = 3;
    private static final int ALTER_TABLE = 4;
    private static final int DROP_TABLE = 5;
    private static final int TRUNCATE_TABLE = 6;
    private static final int ADD_PART = 7;
    private static final int REMOVE_PART = 8;
    private static final int APPEND_ROWS = 9;
    private static final int REMOVE_ROWS = 10;
    private static final int MARK_ROWS = 11;
    private static final int REMEMBER_TOKEN = 12;
    private static final int FORGET_TOKENS = 13;
    private static final int SET_CURVE = 14;
    private static final int SET_STATE = 15;

    // As CREATE_TABLE. A release without replication would change such a table alone, and refuses
    // this tag.
    private static final int CREATE_REPLICATED_TABLE = 16;

    private static final int SET_ASIDE = 17;
    private static final int UNDROP = 18;
    private static final int STAMP = 19;
    private static final int ARCHIVE = 20;
    private static final int FORGET_PAST = 21;
    private static final int SET_PAST = 22;

    private ChangeCodec() {}

    static void write(Change change, ByteSink sink) {
        switch (change) {
            case Change.CreateDatabase(String name) ->
                    tagged(CREATE_DATABASE, sink).writeString(name);
            case Change.DropEmptyDatabase(String name) ->
                    tagged(DROP_DATABASE, sink).writeString(name);
            case Change.DropDatabase(String name) -> tagged(DROP_DATABASE, sink).writeString(name);
            case Change.CreateTable(TableDefinition definition) ->
                    writeDefinition(
                            definition,
                            tagged(
                                    definition.isReplicated()
                                            ? CREATE_REPLICATED_TABLE
                                            : CREATE_TABLE,
                                    sink));
            case Change.AlterTable alter ->
                    writeDefinition(alter.after(), tagged(ALTER_TABLE, sink));
            case Change.DropTable(long tableId) -> tagged(DROP_TABLE, sink).writeCount(tableId);
            case Change.TruncateTable(long tableId) ->
                    tagged(TRUNCATE_TABLE, sink).writeCount(tableId);
            case Change.AddPart(long tableId, DiskPart part) -> {
                tagged(ADD_PART, sink).writeCount(tableId);
                writeFile(part, sink);
            }
            case Change.AppendRows append -> writeRows(append, tagged(APPEND_ROWS, sink));
            case Change.RemoveRows remove -> {
                tagged(REMOVE_ROWS, sink).writeCount(remove.tableId());
                sink.writeCount(remove.partId());
                sink.writeCount(remove.end());
            }
            case Change.MarkRows(long tableId, long partId, RoaringBitmap numbers) -> {
                tagged(MARK_ROWS, sink).writeCount(tableId);
                sink.writeCount(partId);
                Marks.write(numbers, sink);
            }
            case Change.RememberToken(long tableId, InsertTokens.Token token) -> {
                tagged(REMEMBER_TOKEN, sink).writeCount(tableId);
                sink.writeString(token.text());
                sink.writeList(token.partitionIds(), sink::writeString);
            }
            case Change.ForgetTokens(long tableId, String partitionId) -> {
                tagged(FORGET_TOKENS, sink).writeCount(tableId);
                sink.writeString(partitionId);
            }
            case Change.SetCurve(long tableId, List<Expression> axes, Curve curve) -> {
                tagged(SET_CURVE, sink).writeCount(tableId);
                sink.writeList(axes, axis -> ExpressionCodec.write(axis, sink));
                SchemaCodec.writeCurve(curve, sink);
            }
            case Change.Purge(long tableId) -> tagged(DROP_TABLE, sink).writeCount(tableId);
            case Change.SetAside aside -> {
                tagged(SET_ASIDE, sink).writeCount(aside.tableId());
                sink.writeNumber(aside.time());
                sink.writeNumber(aside.until());
                sink.writeByte(aside.withDatabase() ? 1 : 0);
            }
            case Change.Undrop(TableDefinition definition) ->
                    writeDefinition(definition, tagged(UNDROP, sink));
            case Change.Stamp stamp -> {
                tagged(STAMP, sink).writeCount(stamp.tableId());
                sink.writeNumber(stamp.time());
                sink.writeList(stamp.statements(), sink::writeString);
                PastCodec.writeMap(stamp.carried(), rows -> Marks.write(rows, sink), sink);
                sink.writeList(stamp.merged(), sink::writeCount);
            }
            case Change.Archive archive -> {
                tagged(ARCHIVE, sink).writeCount(archive.tableId());
                sink.writeNumber(archive.era());
                sink.writeNumber(archive.upTo());
                sink.writeList(archive.replaced(), sink::writeCount);
                sink.writeList(archive.written(), sink::writeCount);
            }
            case Change.ForgetPast(long tableId, long horizon) -> {
                tagged(FORGET_PAST, sink).writeCount(tableId);
                sink.writeNumber(horizon);
            }
            case Change.SetPast(long tableId, Past past) -> {
                tagged(SET_PAST, sink).writeCount(tableId);
                PastCodec.write(past, sink);
            }
            case Change.SetState set -> {
                tagged(SET_STATE, sink).writeString(set.key());
                sink.writeOptional(set.value(), sink::writeString);
            }
            case Change.RemovePart(long tableId, long partId) -> {
                tagged(REMOVE_PART, sink).writeCount(tableId);
                sink.writeCount(partId);
            }
        }
    }

    /// Reads a change.
    ///
    /// @param parts the directory of the part files
    static Change read(ByteSource source, Disk disk, Path parts) {
        int tag = source.readByte();
        return switch (tag) {
            case CREATE_DATABASE -> new Change.CreateDatabase(source.readString());
            case DROP_DATABASE -> new Change.DropDatabase(source.readString());
            case CREATE_TABLE, CREATE_REPLICATED_TABLE ->
                    new Change.CreateTable(readDefinition(source));
            case ALTER_TABLE -> new Change.AlterTable(null, readDefinition(source));
            case DROP_TABLE -> new Change.DropTable(source.readCount());
            case TRUNCATE_TABLE -> new Change.TruncateTable(source.readCount());
            case ADD_PART -> new Change.AddPart(source.readCount(), readFile(source, disk, parts));
            case SET_ASIDE ->
                    new Change.SetAside(
                            source.readCount(),
                            source.readNumber(),
                            source.readNumber(),
                            source.readByte() == 1);
            case UNDROP -> new Change.Undrop(readDefinition(source));
            case STAMP ->
                    new Change.Stamp(
                            source.readCount(),
                            source.readNumber(),
                            source.readList(source::readString),
                            PastCodec.readMap(source, () -> Marks.read(source)),
                            Set.copyOf(source.readList(source::readCount)));
            case ARCHIVE ->
                    new Change.Archive(
                            source.readCount(),
                            source.readNumber(),
                            source.readNumber(),
                            Set.copyOf(source.readList(source::readCount)),
                            Set.copyOf(source.readList(source::readCount)));
            case FORGET_PAST -> new Change.ForgetPast(source.readCount(), source.readNumber());
            case SET_PAST ->
                    new Change.SetPast(source.readCount(), PastCodec.read(source, disk, parts));
            case APPEND_ROWS -> readRows(source);
            case REMOVE_ROWS ->
                    new Change.RemoveRows(
                            source.readCount(), source.readCount(), -1, source.readSize());
            case MARK_ROWS ->
                    new Change.MarkRows(source.readCount(), source.readCount(), Marks.read(source));
            case REMEMBER_TOKEN ->
                    new Change.RememberToken(
                            source.readCount(),
                            new InsertTokens.Token(
                                    source.readString(), source.readList(source::readString)));
            case FORGET_TOKENS -> new Change.ForgetTokens(source.readCount(), source.readString());
            case SET_CURVE ->
                    new Change.SetCurve(
                            source.readCount(),
                            source.readList(() -> ExpressionCodec.read(source)),
                            SchemaCodec.readCurve(source));
            case SET_STATE ->
                    new Change.SetState(
                            source.readString(), source.readOptional(source::readString));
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

    /// Tries every place in some bytes as the start of a table's definition or of an added part.
    static List<Change> guessAdditions(ByteSource damaged, Disk disk, Path parts) {
        List<Change> found = new ArrayList<>();
        for (ByteSource rest = damaged.fork(); rest.remaining() > 0; rest.skip(1)) {
            int tag = rest.array()[rest.skip(0)];
            if (tag != CREATE_TABLE && tag != CREATE_REPLICATED_TABLE && tag != ADD_PART) {
                continue;
            }
            try {
                ByteSource start = rest.fork();
                start.skip(1);
                long tableId = start.readCount();
                if (tag == ADD_PART) {
                    // Its statistics are taken from its file.
                    PartEntry entry = PartEntry.read(start);
                    if (entry.partitionId().matches("[\\w-]{1,64}")) {
                        found.add(
                                new Change.AddPart(
                                        tableId,
                                        new DiskPart(
                                                entry,
                                                disk,
                                                parts.resolve(entry.fileName()),
                                                null)));
                    }
                } else if (Stream.generate(start::readString)
                        .limit(2)
                        .allMatch(ChangeCodec::isName)) {
                    found.add(read(rest.fork(), disk, parts));
                }
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError _) {
                // Nothing starts here.
            }
        }
        return found;
    }

    private static boolean isName(String text) {
        return !text.isEmpty() && text.chars().noneMatch(each -> each < ' ' || each == '\uFFFD');
    }

    private static ByteSink tagged(int tag, ByteSink sink) {
        sink.writeByte(tag);
        return sink;
    }

    static void writeFile(DiskPart part, ByteSink sink) {
        part.entry().write(sink);
        sink.writeOptional(part.summaryBytes(), sink::writeBytes);
    }

    static DiskPart readFile(ByteSource source, Disk disk, Path parts) {
        PartEntry entry = PartEntry.read(source);
        return new DiskPart(
                entry,
                disk,
                parts.resolve(entry.fileName()),
                source.readOptional(source::readBytes));
    }

    static void writeDefinition(TableDefinition definition, ByteSink sink) {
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

    static TableDefinition readDefinition(ByteSource source) {
        return new TableDefinition(
                source.readCount(),
                source.readString(),
                source.readString(),
                SchemaCodec.read(source),
                source.readList(() -> Map.entry(source.readString(), source.readString())).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    static void writeRows(Change.AppendRows append, ByteSink sink) {
        sink.writeCount(append.tableId());
        sink.writeCount(append.partId());
        append.partition().write(sink);
        sink.writeCount(append.rows().rows());
        sink.writeCount(append.columns().size());
        for (int i = 0; i < append.columns().size(); i++) {
            Column column = append.columns().get(i);
            sink.writeCount(column.id());
            TypeCodec.write(column.type(), sink);
            BlockEncoder.writeWhole(column.type(), append.rows().column(i), sink, Scratch.HEAP);
        }
    }

    static Change.AppendRows readRows(ByteSource source) {
        long tableId = source.readCount();
        long partId = source.readCount();
        Partition partition = Partition.read(source);
        int rows = source.readSize();
        List<Column> columns = new ArrayList<>();
        List<Vector> values =
                source.readList(() -> {
                    columns.add(new Column(source.readSize(), "", TypeCodec.read(source)));
                    return Block.readWhole(columns.getLast().type(), rows, source, Scratch.HEAP);
                });
        return new Change.AppendRows(tableId, partId, partition, columns, new Batch(values, rows));
    }
}
