package io.coppice.storage.part;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.FileAppender;
import io.coppice.storage.shred.PathKey;
import io.coppice.storage.shred.Shredder;
import io.coppice.storage.shred.Shreds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// Encodes the streams of one [shredded][Shredder] column, a stripe at a time. Any threads take the
/// granules apart, and then each stream is encoded by one.
final class ShreddedWriter {
    private static final int MOST_RECORD_BYTES = 64 << 20;

    private final DataType type;
    private final Shredder shredder;
    private final long dictionaryBytes;
    private final boolean dense;
    private final StreamWriter remainder;
    private final List<PathKey> paths = new ArrayList<>();
    private final List<StreamWriter> streams = new ArrayList<>();
    private final List<Integer> granuleRows = new ArrayList<>();
    private final ByteSink rarePaths = new ByteSink();

    /// @param dictionaryBytes the most that the strings of the remainder's dictionary may take
    ShreddedWriter(DataType type, Shredder shredder, long dictionaryBytes, boolean dense) {
        this.type = type;
        this.shredder = shredder;
        this.dictionaryBytes = dictionaryBytes;
        this.dense = dense;
        remainder =
                new StreamWriter(
                        0, Shredder.remainderType(type), null, dictionaryBytes, dense, true);
    }

    /// Adds the tasks that take a stripe apart to one round, and those that encode it to a later
    /// one.
    ///
    /// @param starts where each granule starts in the stripe, and where the last ends
    /// @return what then appends the blocks to the file
    Consumer<FileAppender> plan(
            Vector source,
            RowRange rows,
            int[] starts,
            long expectedRows,
            List<Consumer<Tools>> first,
            List<Consumer<Tools>> second) {
        admit(source, rows, starts[starts.length - 1]);
        Shreds[] granules = new Shreds[starts.length - 1];
        for (int i = 0; i < granules.length; i++) {
            int granule = i;
            int count = starts[i + 1] - starts[i];
            granuleRows.add(count);
            first.add(tools ->
                    granules[granule] =
                            shredder.shred(
                                    rows.values(
                                            source,
                                            type,
                                            starts[granule],
                                            count,
                                            tools.scratch())));
        }
        List<List<StreamWriter.Piece>> encoded = new ArrayList<>();
        for (int i = -1; i < streams.size(); i++) {
            int number = i;
            StreamWriter stream = i < 0 ? remainder : streams.get(i);
            List<StreamWriter.Piece> pieces = new ArrayList<>();
            encoded.add(pieces);
            second.add(tools -> {
                for (Shreds shreds : granules) {
                    pieces.add(
                            stream.encodeGranule(
                                    number < 0
                                            ? shreds.remainder()
                                            : shreds.values(number, tools.scratch()),
                                    shreds.rows(),
                                    expectedRows,
                                    tools));
                }
            });
        }
        second.add(_ -> {
            for (Shreds shreds : granules) {
                if (rarePaths.size() > MOST_RECORD_BYTES) {
                    shreds.rare().forget();
                }
                shreds.rare().write(rarePaths);
            }
        });
        return file -> encoded.forEach(pieces -> pieces.forEach(piece -> piece.appendTo(file)));
    }

    private void admit(Vector source, RowRange rows, int count) {
        int[] sample = Arrays.stream(Shredder.sample(count)).map(rows::row).toArray();
        for (PathKey path : shredder.admit(source.gather(sample, sample.length, Scratch.HEAP))) {
            // The commonest paths come first, and all dictionaries together stay within a few times
            // one.
            long room = dictionaryBytes / (1 + streams.size() / 2);
            StreamWriter stream =
                    new StreamWriter(
                            streams.size(), shredder.type(streams.size()), null, room, dense, true);
            granuleRows.forEach(stream::passOver);
            streams.add(stream);
            paths.add(path);
        }
    }

    /// Writes what [PartPaths] reads, and completes the column's entry.
    PartFooter.Stream finish(PartFooter.Stream column, FileAppender file) {
        List<PartFooter.Stream> all =
                Stream.concat(Stream.of(remainder), streams.stream())
                        .map(stream -> stream.finish(file, stream.encodeDictionary()))
                        .toList();
        ByteSink section = new ByteSink();
        Extent record = Extent.append(file, rarePaths);
        record.write(section);
        section.writeList(paths, path -> path.write(section));
        all.forEach(stream -> stream.write(section));
        Extent contents = Extent.append(file, section);
        return new PartFooter.Stream(
                column.id(),
                type,
                all.stream()
                        .flatMap(stream -> stream.encodings().stream())
                        .distinct()
                        .sorted()
                        .toList(),
                all.stream().mapToLong(PartFooter.Stream::dataBytes).sum() + record.length(),
                column.rawBytes(),
                column.directory(),
                column.statistics(),
                column.dictionary(),
                column.summary(),
                contents);
    }
}
