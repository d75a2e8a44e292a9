package io.coppice.lake.scan;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.io.ByteRange;
import io.coppice.io.RangedInput;
import io.coppice.io.ReadErrors;
import io.coppice.lake.metadata.ContentFile;
import io.coppice.lake.metadata.IcebergErrors;
import io.coppice.lake.metadata.IcebergField;
import io.coppice.lake.metadata.TableMetadata;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// Reads the delete files of one scan, and counts the memory that they take until it ends.
final class DeleteFiles implements AutoCloseable {
    private static final int VECTOR_MAGIC = 0xD1D33964;
    private static final Map<Integer, Set<String>> POSITION_NAMES =
            Map.of(
                    ContentFile.DELETED_FILE.id(),
                    Set.of(ContentFile.DELETED_FILE.name()),
                    ContentFile.DELETED_POSITION.id(),
                    Set.of(ContentFile.DELETED_POSITION.name()));

    private final TableMetadata table;
    private final QueryContext context;
    private final Map<String, Positions> positions = new ConcurrentHashMap<>();
    private final AtomicLong reserved = new AtomicLong();

    DeleteFiles(TableMetadata table, QueryContext context) {
        this.table = table;
        this.context = context;
    }

    /// The positions that a delete file or a deletion vector deletes from a data file.
    RoaringBitmap positions(ContentFile deletes, ContentFile data) {
        if (data.rows() > Integer.MAX_VALUE) {
            throw IcebergErrors.unsupported(
                    table.files().name(data.location()),
                    "deletes by position from a file of 2^31 rows or more");
        }
        return deletes.blob() != null
                ? vector(deletes, deletes.blob())
                : positions
                        .computeIfAbsent(deletes.location(), _ -> new Positions(deletes))
                        .of(data.location());
    }

    void readKeys(ContentFile deletes, List<IcebergField> keys, Consumer<Batch> taker) {
        open(deletes, keys, table.mappedNames()).readAll(context, taker);
    }

    private RowFile open(
            ContentFile deletes, List<IcebergField> fields, Map<Integer, Set<String>> names) {
        return new RowFile(
                table.files().open(deletes.location()),
                new FieldMatcher(table.files().name(deletes.location()), deletes, names),
                fields);
    }

    void reserve(long bytes) {
        context.memory().reserve(bytes, "the deleted rows of an Iceberg table");
        reserved.addAndGet(bytes);
    }

    /// A file of position deletes, which is read once however many data files it names.
    private final class Positions {
        private final ContentFile file;
        private @Nullable Map<String, RoaringBitmap> byData;

        Positions(ContentFile file) {
            this.file = file;
        }

        synchronized RoaringBitmap of(String data) {
            if (byData == null) {
                Map<String, RoaringBitmap> found = new HashMap<>();
                open(
                                file,
                                List.of(ContentFile.DELETED_FILE, ContentFile.DELETED_POSITION),
                                POSITION_NAMES)
                        .readAll(context, batch -> add(batch, found));
                reserve(found.values().stream().mapToLong(RoaringBitmap::getLongSizeInBytes).sum());
                byData = found;
            }
            return byData.getOrDefault(data, new RoaringBitmap());
        }

        private static void add(Batch batch, Map<String, RoaringBitmap> found) {
            BytesVector paths = batch.column(0).asBytes(Scratch.HEAP);
            long[] rows = batch.column(1).longs(Scratch.HEAP);
            int[] at = paths.offsets();
            RoaringBitmap deleted = null;
            for (int i = 0; i < batch.rows(); i++) {
                if (deleted == null
                        || !Arrays.equals(
                                paths.bytes(), at[i - 1], at[i], paths.bytes(), at[i], at[i + 1])) {
                    deleted = found.computeIfAbsent(paths.string(i), _ -> new RoaringBitmap());
                }
                if (rows[i] >= 0 && rows[i] <= Integer.MAX_VALUE) {
                    deleted.add((int) rows[i]);
                }
            }
        }
    }

    /// Reads a `deletion-vector-v1` blob of a Puffin file:
    ///
    /// ```
    /// 4 bytes, big-endian      the length of the next two
    /// D1 D3 39 64
    /// the vector               8 bytes of a count, then for each a 4-byte key and a Roaring bitmap, all little-endian
    /// 4 bytes, big-endian      the CRC-32 of the last two
    /// ```
    private RoaringBitmap vector(ContentFile file, ByteRange place) {
        String name = table.files().name(file.location());
        file.checkFormat("PUFFIN", name);
        byte[] blob;
        try (RangedInput input =
                table.files().open(file.location()).open().expecting(List.of(List.of(place)))) {
            blob =
                    input.from(place.start())
                            .readNBytes(
                                    Math.clamp(place.end() - place.start(), 0, Integer.MAX_VALUE));
        } catch (IOException failure) {
            throw ReadErrors.unreadable(name, failure);
        }
        ByteBuffer bytes = ByteBuffer.wrap(blob);
        if (blob.length < 20
                || bytes.getInt() != blob.length - 8
                || bytes.getInt() != VECTOR_MAGIC) {
            throw IcebergErrors.invalid(name, "no deletion vector lies at byte " + place.start());
        }
        CRC32 checksum = new CRC32();
        checksum.update(blob, 4, blob.length - 8);
        if ((int) checksum.getValue() != bytes.getInt(blob.length - 4)) {
            throw IcebergErrors.invalid(name, "the checksum of a deletion vector does not match");
        }
        RoaringBitmap deleted = new RoaringBitmap();
        try {
            // The keys rise, and only the first 2^32 positions can be rows.
            if (bytes.order(ByteOrder.LITTLE_ENDIAN).getLong() > 0 && bytes.getInt() == 0) {
                deleted.deserialize(bytes);
            }
        } catch (IOException | RuntimeException _) {
            throw IcebergErrors.invalid(name, "a deletion vector holds no bitmap");
        }
        return deleted;
    }

    @Override
    public void close() {
        context.memory().release(reserved.getAndSet(0));
    }
}
