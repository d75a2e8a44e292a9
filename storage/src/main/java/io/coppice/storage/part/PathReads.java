package io.coppice.storage.part;

import io.coppice.storage.shred.PathKey;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Is told which streams of a shredded column are about to be read. Functions ask for them only as
/// they run, so nobody knows that earlier.
public interface PathReads {
    PathReads UNHEARD = _ -> {};

    /// Some streams of a shredded column.
    ///
    /// @param all whether whole values are put together
    record Wanted(boolean all, boolean remainder, Set<PathKey> paths) {
        public static final Wanted NONE = new Wanted(false, false, Set.of());
        public static final Wanted ALL = new Wanted(true, true, Set.of());
        static final Wanted REMAINDER = new Wanted(false, true, Set.of());

        /// These and some others. It is this very value if they add nothing.
        public Wanted with(Wanted more) {
            return all
                            || (!more.all
                                    && (remainder || !more.remainder)
                                    && paths.containsAll(more.paths))
                    ? this
                    : new Wanted(
                            more.all,
                            remainder || more.remainder,
                            Stream.concat(paths.stream(), more.paths.stream())
                                    .collect(Collectors.toSet()));
        }
    }

    void reading(Wanted streams);
}
