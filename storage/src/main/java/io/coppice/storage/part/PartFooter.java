package io.coppice.storage.part;

import io.coppice.core.type.DataType;
import io.coppice.storage.encoding.Encoding;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.schema.TypeCodec;
import io.coppice.storage.statistics.Statistics;
import java.util.List;

/// A part file's table of contents.
///
/// ```
/// header    see FileKind
/// stripes   for each stream, the blocks of some neighbouring granules; a block is a section,
///           followed by its tail's sections
/// for each stream, as sections:
///           directory    the blocks' offsets as a run, the lengths of their heads as a run
///           statistics   see Statistics, with a zone for each granule
///           dictionary   entries (count), and a block of them; only where strings are coded
///           paths        see PartPaths; only for documents and maps
/// granules  a section: the row at which each granule starts, and then the row count, as one run
/// schema    a section: the table's schema when the part was written (see SchemaCodec)
/// key index see KeyIndex; only with a unique key
/// footer    a section: this record's components in order; version 1 ends before the key index
/// trailer   a section: the footer's length (u32)
/// ```
///
/// A **stream** is a column or a declared index, under its id. A reader passes over ids that it is
/// not asked for, which leaves room for hidden columns.
record PartFooter(
        long rows,
        int granules,
        Partition partition,
        Extent granuleStarts,
        Extent schema,
        List<Stream> streams,
        Extent keyIndex) {
    static final int TRAILER_BYTES = 8;

    /// @param summary the statistics of the whole part
    /// @param paths from version 5, the [PartPaths] of a shredded column, which has no blocks of
    ///   its own
    record Stream(
            int id,
            DataType type,
            List<Encoding> encodings,
            long dataBytes,
            long rawBytes,
            Extent directory,
            Extent statistics,
            Extent dictionary,
            Statistics summary,
            Extent paths) {
        void write(ByteSink sink) {
            sink.writeCount(id);
            TypeCodec.write(type, sink);
            sink.writeList(encodings, encoding -> encoding.write(sink));
            sink.writeCount(dataBytes);
            sink.writeCount(rawBytes);
            directory.write(sink);
            statistics.write(sink);
            dictionary.write(sink);
            summary.write(sink);
            paths.write(sink);
        }

        static Stream read(ByteSource source, int version) {
            int id = source.readSize();
            DataType type = TypeCodec.read(source);
            return new Stream(
                    id,
                    type,
                    source.readList(() -> Encoding.read(source)),
                    source.readCount(),
                    source.readCount(),
                    Extent.read(source),
                    Extent.read(source),
                    Extent.read(source),
                    Statistics.read(type, source),
                    version < 5 ? Extent.NONE : Extent.read(source));
        }
    }

    void appendTo(FileAppender file) {
        ByteSink sink = new ByteSink();
        sink.writeCount(rows);
        sink.writeCount(granules);
        partition.write(sink);
        granuleStarts.write(sink);
        schema.write(sink);
        sink.writeList(streams, stream -> stream.write(sink));
        keyIndex.write(sink);
        int length = sink.seal(0);
        sink.writeInt(length);
        sink.seal(length);
        file.append(sink);
    }

    static PartFooter read(SectionReader file) {
        long trailer = file.size() - TRAILER_BYTES;
        int length = file.readMetadata(trailer, TRAILER_BYTES).readInt();
        ByteSource source = file.readMetadata(trailer - length, length);
        return new PartFooter(
                source.readCount(),
                source.readSize(),
                Partition.read(source),
                Extent.read(source),
                Extent.read(source),
                source.readList(() -> Stream.read(source, file.version())),
                file.version() == 1 ? Extent.NONE : Extent.read(source));
    }
}
