package io.coppice.storage.table;

import static java.util.Objects.requireNonNull;

import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.Disk;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Marks;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.SchemaCodec;
import io.coppice.storage.schema.TableSchema;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/// A [Past] as bytes: the components of each record, in order. A time is a number, and a map is a
/// list of ids with their values. A part is a flag for a file, and then what adds it to a table; a
/// memtable's schema comes before its rows.
final class PastCodec {
    private PastCodec() {}

    static void write(Past past, ByteSink sink) {
        sink.writeNumber(past.since());
        sink.writeNumber(past.latest());
        writeMap(past.fileBirths(), births -> writeBirths(births, sink), sink);
        writeMap(past.memtableBirths(), births -> writeBirths(births, sink), sink);
        sink.writeList(past.eras(), era -> writeEra(era, sink));
        sink.writeList(
                past.commitList(),
                commit -> {
                    sink.writeNumber(commit.time());
                    sink.writeList(commit.statements(), sink::writeString);
                    sink.writeCount(commit.addedRows());
                    sink.writeCount(commit.removedRows());
                });
    }

    static Past read(ByteSource source, Disk disk, Path parts) {
        return new Past(
                source.readNumber(),
                source.readNumber(),
                readMap(source, () -> readBirths(source)),
                readMap(source, () -> readBirths(source)),
                source.readList(() -> readEra(source, disk, parts)),
                Chain.of(
                        source.readList(() ->
                                new Past.Commit(
                                        source.readNumber(),
                                        source.readList(source::readString),
                                        source.readCount(),
                                        source.readCount()))));
    }

    private static void writeEra(Past.Era era, ByteSink sink) {
        sink.writeNumber(era.start());
        sink.writeList(
                era.definitions(),
                dated -> {
                    sink.writeNumber(dated.time());
                    ChangeCodec.writeDefinition(dated.definition(), sink);
                });
        writeMap(
                era.ended(),
                ended -> {
                    writePart(ended.part(), sink);
                    writeBirths(ended.births(), sink);
                    sink.writeList(
                            ended.endings().toList(),
                            ending -> {
                                sink.writeNumber(ending.time());
                                Marks.write(ending.rows(), sink);
                            });
                },
                sink);
        writeMap(era.archives(), part -> ChangeCodec.writeFile(part, sink), sink);
    }

    private static Past.Era readEra(ByteSource source, Disk disk, Path parts) {
        return new Past.Era(
                source.readNumber(),
                source.readList(() ->
                        new Past.Dated(source.readNumber(), ChangeCodec.readDefinition(source))),
                readMap(
                        source,
                        () ->
                                new Past.Ended(
                                        readPart(source, disk, parts),
                                        readBirths(source),
                                        readChain(
                                                source,
                                                () ->
                                                        new Past.Ending(
                                                                source.readNumber(),
                                                                Marks.read(source))))),
                readMap(source, () -> ChangeCodec.readFile(source, disk, parts)));
    }

    private static void writePart(Part part, ByteSink sink) {
        sink.writeByte(part instanceof DiskPart ? 1 : 0);
        switch (part) {
            case DiskPart file -> ChangeCodec.writeFile(file, sink);
            case MemoryPart memtable -> {
                SchemaCodec.write(memtable.schema(), sink);
                ChangeCodec.writeRows(
                        new Change.AppendRows(
                                0,
                                part.entry().id(),
                                part.partition(),
                                memtable.schema().storedColumns(),
                                memtable.allRows()),
                        sink);
            }
        }
    }

    private static Part readPart(ByteSource source, Disk disk, Path parts) {
        if (source.readByte() == 1) {
            return ChangeCodec.readFile(source, disk, parts);
        }
        TableSchema schema = SchemaCodec.read(source);
        Change.AppendRows rows = ChangeCodec.readRows(source);
        Instant now = Instant.now();
        return MemoryPart.empty(rows.partId(), rows.partition(), schema, now)
                .append(rows.rows(), now);
    }

    private static void writeBirths(Chain<Past.Birth> births, ByteSink sink) {
        sink.writeList(
                births.toList(),
                birth -> {
                    sink.writeCount(birth.end());
                    sink.writeNumber(birth.time());
                });
    }

    private static Chain<Past.Birth> readBirths(ByteSource source) {
        return readChain(
                source, () -> new Past.Birth((int) source.readCount(), source.readNumber()));
    }

    private static <T> Chain<T> readChain(ByteSource source, Supplier<T> item) {
        return requireNonNull(Chain.of(source.readList(item)));
    }

    static <T> void writeMap(Map<Long, T> byId, Consumer<T> value, ByteSink sink) {
        sink.writeList(
                byId.entrySet(),
                entry -> {
                    sink.writeCount(entry.getKey());
                    value.accept(entry.getValue());
                });
    }

    static <T> Map<Long, T> readMap(ByteSource source, Supplier<T> value) {
        Map<Long, T> byId = new HashMap<>();
        source.readList(() -> Map.entry(source.readCount(), value.get()))
                .forEach(entry -> byId.put(entry.getKey(), entry.getValue()));
        return byId;
    }
}
