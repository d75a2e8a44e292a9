package io.coppice.storage.part;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.PathBounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SectionReader;
import io.coppice.storage.shred.GranuleStreams;
import io.coppice.storage.shred.PathKey;
import io.coppice.storage.shred.RarePaths;
import io.coppice.storage.statistics.ZoneTree;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The streams of a [shredded][Shredder] column of an open part.
///
/// ```
/// a section  the extent of the record, the paths (list, see PathKey), and then the remainder and each
///            path's stream, as the footer has its streams
/// record     a section: for each granule, its RarePaths
/// ```
///
/// A stream has no block in a granule where it has no value.
final class PartPaths {
    private static final int MOST_REMEMBERED = 64;

    private final int granules;
    private final List<PathKey> paths;
    private final PartStream remainder;
    private final List<PartStream> streams = new ArrayList<>();
    private final Map<PathKey, Integer> numbers = new HashMap<>();
    private final Cached<List<int @Nullable []>> record;

    /// For the latest paths, the forms that each granule's remainder may have there.
    private final Map<List<String>, byte[]> rareForms = new ConcurrentHashMap<>();

    PartPaths(SectionReader file, Extent contents, int granules) {
        this.granules = granules;
        ByteSource source = contents.open(file);
        Extent rare = Extent.read(source);
        paths = source.readList(() -> PathKey.read(source));
        remainder = new PartStream(file, PartFooter.Stream.read(source, file.version()), granules);
        for (PathKey path : paths) {
            numbers.put(path, streams.size());
            streams.add(
                    new PartStream(file, PartFooter.Stream.read(source, file.version()), granules));
        }
        record =
                new Cached<>(
                        file.metadataCache(),
                        () -> {
                            ByteSource entries = rare.open(file);
                            List<int @Nullable []> all = new ArrayList<>();
                            while (all.size() < granules) {
                                all.add(RarePaths.read(entries));
                            }
                            return all;
                        },
                        _ -> 2 * rare.length() + 32L * granules);
    }

    /// About what it takes on the heap, before any of its streams is read.
    long byteSize() {
        return (streams.size() + 1) * PartStream.zoneBytes(1) + (long) MOST_REMEMBERED * granules;
    }

    /// Those of its streams that are wanted.
    List<PartStream> streams(PathReads.Wanted wanted) {
        return Stream.concat(
                        wanted.remainder() ? Stream.of(remainder) : Stream.empty(),
                        wanted.all()
                                ? streams.stream()
                                : wanted.paths().stream()
                                        .map(numbers::get)
                                        .filter(Objects::nonNull)
                                        .map(streams::get))
                .toList();
    }

    /// Reads the statistics and the record.
    void verify() {
        var _ = record.get();
        ZoneTree _ = remainder.zones();
        streams.forEach(stream -> {
            ZoneTree _ = stream.zones();
        });
    }

    void forget() {
        record.drop();
        remainder.forget();
        streams.forEach(PartStream::forget);
    }

    private byte[] rareForms(List<String> keys) {
        byte[] forms = rareForms.get(keys);
        if (forms == null) {
            long hash = RarePaths.hash(keys);
            List<int @Nullable []> entries = record.get();
            forms = new byte[granules];
            for (int granule = 0; granule < granules; granule++) {
                forms[granule] = (byte) RarePaths.forms(entries.get(granule), hash);
            }
            if (rareForms.size() >= MOST_REMEMBERED) {
                rareForms.clear();
            }
            rareForms.put(keys, forms);
        }
        return forms;
    }

    /// What the streams and the record tell of a path in a zone of so many rows.
    PathBounds bounds(DocumentPath path, int level, int zone, long rows) {
        byte[] byGranule = rareForms(path.keys());
        int rare = 0;
        for (int granule = ZoneTree.firstLeaf(level, zone, granules),
                        end = ZoneTree.firstLeaf(level, zone + 1, granules);
                granule < end;
                granule++) {
            rare |= byGranule[granule];
        }
        Map<ValueForm, Bounds> forms = new EnumMap<>(ValueForm.class);
        long values = 0;
        for (ValueForm form : path.forms()) {
            Integer number = numbers.get(new PathKey(path.keys(), form));
            long count =
                    number == null ? 0 : streams.get(number).zones().level(level).valueCount(zone);
            values += count;
            if ((rare & RarePaths.bit(form)) != 0) {
                forms.put(form, Bounds.of(Range.ANY, false));
            } else if (number != null && count > 0) {
                Bounds known = streams.get(number).bounds(level, zone);
                forms.put(form, new Bounds(false, known.range(), known.values(), known.probe()));
            }
        }
        // No row has a value in two of a path's streams.
        return new PathBounds(forms, values < rows);
    }

    /// @param bytesRead is told the size of each section as it is read
    GranuleStreams granule(
            int granule, int size, boolean hasNulls, LongConsumer bytesRead, PathReads reads) {
        return new GranuleStreams() {
            @Override
            public int stream(List<String> keys, ValueForm form) {
                Integer number = numbers.get(new PathKey(keys, form));
                return number != null && streams.get(number).hasBlock(granule) ? number : -1;
            }

            @Override
            public ValueForm form(int stream) {
                return paths.get(stream).form();
            }

            @Override
            public int rareForms(List<String> keys) {
                return PartPaths.this.rareForms(keys)[granule];
            }

            @Override
            public Vector values(int stream, int @Nullable [] rows, int count, Scratch scratch) {
                reads.reading(new PathReads.Wanted(false, false, Set.of(paths.get(stream))));
                return streams.get(stream)
                        .block(granule, size, bytesRead, scratch)
                        .decode(rows, count, scratch);
            }

            @Override
            public Vector remainder(
                    StreamSet wanted, int @Nullable [] rows, int count, Scratch scratch) {
                reads.reading(wanted.whole() ? PathReads.Wanted.ALL : PathReads.Wanted.REMAINDER);
                return remainder
                        .block(granule, size, bytesRead, scratch)
                        .decode(wanted, rows, count, scratch);
            }

            @Override
            public boolean hasNulls() {
                return hasNulls;
            }

            @Override
            public <T> T withScratch(Function<Scratch, T> work) {
                Tools tools = Tools.borrow();
                T result = work.apply(tools.scratch());
                tools.giveBack();
                return result;
            }
        };
    }
}
