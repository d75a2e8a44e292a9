package io.coppice.cluster.replica.log;

import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.part.Marks;
import org.roaringbitmap.RoaringBitmap;

/// A part that the log says a table has.
///
/// @param arrival as in [PartEntry], and the same on all replicas
/// @param inserted whether an insert added it, so that it replaces nothing
/// @param copies how many replicas had it before it entered the log; no rewrite of it has fewer
/// @param marks its deleted rows; not to be changed
public record SharedPart(
        SharedFile file,
        long arrival,
        Lineage lineage,
        boolean inserted,
        int copies,
        RoaringBitmap marks) {
    public String key() {
        return file.key();
    }

    SharedPart withMarks(RoaringBitmap more) {
        return new SharedPart(
                file, arrival, lineage, inserted, copies, RoaringBitmap.or(marks, more));
    }

    void write(ByteSink sink) {
        file.write(sink);
        sink.writeCount(arrival);
        sink.writeCount(lineage.origin());
        sink.writeCount(lineage.since());
        sink.writeBoolean(inserted);
        sink.writeCount(copies);
        Marks.write(marks, sink);
    }

    static SharedPart read(ByteSource source) {
        return new SharedPart(
                SharedFile.read(source),
                source.readCount(),
                new Lineage(source.readCount(), source.readCount()),
                source.readBoolean(),
                source.readSize(),
                Marks.read(source));
    }
}
