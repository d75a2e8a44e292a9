package io.coppice.storage.projection;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.file.FileKind;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartFile;
import io.coppice.storage.part.PartSummary;
import io.coppice.storage.part.Partition;
import io.coppice.storage.schema.ExpressionCodec;
import io.coppice.storage.schema.TableSchema;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// One part's file of a [Projection].
///
/// It is made of **stretches** of the part's granules, each of which is grouped by itself. So a
/// deleted row, or a filter that the keys cannot answer, costs only its own stretch. A sorted
/// projection is one stretch.
///
/// A file of nothing but a header says that the part was tried and gets no projection. Any other is
/// a part whose partition has one value: the owner's id and size (counts), the projection, and the
/// backfills that it was made with (list of expressions).
public final class ProjectionPart {
    private static final ProjectionPart DECLINED =
            new ProjectionPart(null, List.of(), null, new long[1], new long[1]);

    /// Damage to a file of up to this size is found before a query relies on it.
    private static final long VERIFIED_BYTES = 4L << 20;

    private final @Nullable Projection projection;
    private final List<Expression> backfills;
    private final @Nullable DiskPart rows;

    // Where each stretch starts and the last ends, in the owner and in this file.
    private final long[] ownerStarts;
    private final long[] starts;

    /// What is to be read for one part.
    ///
    /// @param projected the rows of the projection that stand for `covered`
    /// @param covered those of the part's own rows that need not be read
    public record Share(Part projected, RoaringBitmap covered) {}

    private ProjectionPart(
            @Nullable Projection projection,
            List<Expression> backfills,
            @Nullable DiskPart rows,
            long[] ownerStarts,
            long[] starts) {
        this.projection = projection;
        this.backfills = backfills;
        this.rows = rows;
        this.ownerStarts = ownerStarts;
        this.starts = starts;
    }

    /// What a file's footer must hold to belong to a part.
    public static Partition label(DiskPart owner, Projection projection, TableSchema table) {
        ByteSink sink = new ByteSink();
        sink.writeCount(owner.entry().id());
        sink.writeCount(owner.entry().bytes());
        projection.write(sink);
        sink.writeList(backfills(projection, table), value -> ExpressionCodec.write(value, sink));
        return new Partition(
                owner.entry().partitionId(),
                List.of(new Literal(DataType.STRING, BytesVector.of(sink.toArray()))));
    }

    /// It is `null` if the file cannot be read, or holds no rows.
    public static @Nullable ProjectionPart open(DiskPart owner, SideFile file) {
        ProjectionPart opened =
                file.open(
                        FileKind.PART,
                        ProjectionPart.class,
                        reader -> decode(owner, file, reader),
                        part -> 1024 + 16L * part.starts.length);
        return opened == null || opened.rows == null ? null : opened;
    }

    public static boolean isDeclined(SideFile file) {
        return file.bytes() == FileKind.HEADER_BYTES;
    }

    private static ProjectionPart decode(DiskPart owner, SideFile side, SectionReader reader) {
        if (isDeclined(side)) {
            return DECLINED;
        }
        PartFile file = PartFile.of(reader);
        byte[] label = file.partition().values().getFirst().bytesValue();
        ByteSource source = new ByteSource(label, 0, label.length);
        if (source.readCount() != owner.entry().id()
                || source.readCount() != owner.entry().bytes()) {
            throw FileErrors.damaged(side.path(), "it belongs to another part");
        }
        Projection projection = Projection.read(source);
        List<Expression> backfills = source.readList(() -> ExpressionCodec.read(source));
        if (!projection.fileName().equals(side.name())) {
            throw FileErrors.damaged(side.path(), "it holds another projection");
        }
        DiskPart rows = owner.derivedPart(reader, file.rows());
        reader.onDamage(side::noteDamage);
        // Whoever only lists it then needs the file no more.
        PartSummary _ = rows.summary();
        if (file.size() <= VERIFIED_BYTES) {
            file.verify(() -> {});
        }
        if (!projection.isGrouped()) {
            return new ProjectionPart(
                    projection,
                    backfills,
                    rows,
                    new long[] {0, owner.entry().rows()},
                    new long[] {0, file.rows()});
        }
        LongStream.Builder ownerStarts = LongStream.builder().add(0);
        LongStream.Builder starts = LongStream.builder();
        Scratch scratch = new Scratch();
        long end = 0;
        for (int granule = 0; granule < file.granules(); granule++) {
            int count = (int) (file.firstRow(granule + 1) - file.firstRow(granule));
            long[] ends =
                    file.column(projection.columns().getLast().id())
                            .block(granule, count, _ -> {}, scratch)
                            .decode(null, count, scratch)
                            .longs(scratch);
            for (int row = 0; row < count; row++) {
                if (ends[row] != end) {
                    end = ends[row];
                    ownerStarts.add(end);
                    starts.add(file.firstRow(granule) + row);
                }
            }
            scratch.release(0);
        }
        return new ProjectionPart(
                projection,
                backfills,
                rows,
                ownerStarts.build().toArray(),
                starts.add(file.rows()).build().toArray());
    }

    public Projection projection() {
        return requireNonNull(projection);
    }

    /// Whether its columns mean the same in this table. One that was added and rolled back leaves
    /// its id to the next, which may have another value in the older parts.
    public boolean agreesWith(TableSchema table) {
        return backfills.equals(backfills(projection(), table));
    }

    private static List<Expression> backfills(Projection projection, TableSchema table) {
        return table.backfill().isEmpty()
                ? List.of()
                : projection.inputs().stream()
                        .flatMap(input -> input.columns().stream())
                        .distinct()
                        .filter(column -> table.backfill().containsKey(column.id()))
                        .<Expression>map(
                                column -> requireNonNull(table.backfill().get(column.id())))
                        .toList();
    }

    public DiskPart rows() {
        return requireNonNull(rows);
    }

    /// The stretches that have no marked row and lie within `eligible`, or `null` if there is none.
    ///
    /// @param eligible `null` for all rows
    public @Nullable Share share(DiskPart owner, @Nullable RoaringBitmap eligible) {
        RoaringBitmap covered = new RoaringBitmap();
        RoaringBitmap unused = new RoaringBitmap();
        for (int i = 0; i + 1 < starts.length; i++) {
            if (owner.hidden().count(ownerStarts[i], ownerStarts[i + 1]) == 0
                    && (eligible == null
                            || eligible.contains(ownerStarts[i], ownerStarts[i + 1]))) {
                covered.add(ownerStarts[i], ownerStarts[i + 1]);
            } else {
                unused.add(starts[i], starts[i + 1]);
            }
        }
        return covered.isEmpty()
                ? null
                : new Share(
                        unused.isEmpty() ? rows() : rows().withMarks(unused, owner.touched()),
                        covered);
    }
}
