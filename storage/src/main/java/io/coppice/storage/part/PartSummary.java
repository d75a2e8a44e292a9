package io.coppice.storage.part;

import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.schema.TypeCodec;
import io.coppice.storage.statistics.Statistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// All that a scan needs to skip a part. The commit log holds a copy, so a skipped part's file is
/// never opened, and may even be damaged.
///
/// As bytes: the partition, the granules (count), and a list of each stream's id, type and
/// statistics.
///
/// @param streams by id, the statistics of each column and index, as one zone
public record PartSummary(Partition partition, int granules, Map<Integer, Statistics> streams) {

    static PartSummary of(PartFooter footer) {
        return new PartSummary(
                footer.partition(),
                footer.granules(),
                footer.streams().stream()
                        .collect(
                                Collectors.toMap(
                                        PartFooter.Stream::id, PartFooter.Stream::summary)));
    }

    byte[] toBytes() {
        ByteSink sink = new ByteSink();
        partition.write(sink);
        sink.writeCount(granules);
        sink.writeList(
                new TreeMap<>(streams).entrySet(),
                stream -> {
                    sink.writeCount(stream.getKey());
                    TypeCodec.write(stream.getValue().type(), sink);
                    stream.getValue().write(sink);
                });
        return sink.toArray();
    }

    static PartSummary read(byte[] bytes) {
        ByteSource source = new ByteSource(bytes, 0, bytes.length);
        return new PartSummary(
                Partition.read(source),
                source.readSize(),
                source
                        .readList(() ->
                                Map.entry(
                                        source.readSize(),
                                        Statistics.read(TypeCodec.read(source), source)))
                        .stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
