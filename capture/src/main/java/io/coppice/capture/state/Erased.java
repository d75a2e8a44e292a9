package io.coppice.capture.state;

import io.coppice.capture.value.Document;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// The commit times at which a table's history may lack the beginning or the end of a version,
/// since that was erased. It tells nothing of the rows.
public record Erased(List<Coverage.Gap> spans) {
    public static final Erased NOTHING = new Erased(List.of());

    private static final String CAUSE = "some of its versions of that time were erased";

    /// Beyond so many spans, the earliest are joined.
    private static final int MOST_SPANS = 1000;

    /// For a history that was kept without this record, up to a time.
    public static Erased unrecordedUntil(long time) {
        return new Erased(
                List.of(
                        new Coverage.Gap(
                                Long.MIN_VALUE,
                                time + 1,
                                "its history of that time is from a release that did not record which rows were erased")));
    }

    public Erased and(Collection<Long> times) {
        List<Coverage.Gap> all =
                Stream.concat(
                                spans.stream(),
                                times.stream().map(time -> new Coverage.Gap(time, time + 1, CAUSE)))
                        .distinct()
                        .sorted(Comparator.comparingLong(Coverage.Gap::to))
                        .toList();
        if (all.size() <= MOST_SPANS) {
            return new Erased(all);
        }
        List<Coverage.Gap> early = all.subList(0, all.size() - MOST_SPANS + 1);
        Coverage.Gap joined =
                new Coverage.Gap(
                        early.stream().mapToLong(Coverage.Gap::from).min().orElseThrow(),
                        early.getLast().to(),
                        CAUSE);
        return new Erased(
                Stream.concat(Stream.of(joined), all.stream().skip(early.size())).toList());
    }

    /// Why the changes after one time, up to and with another, may not all be there.
    public Optional<String> cause(long after, long last) {
        return spans.stream()
                .filter(span -> span.from() <= last && after + 1 < span.to())
                .map(Coverage.Gap::cause)
                .findFirst();
    }

    Document toDocument() {
        return new Document().with("spans", new Coverage(spans).toDocuments());
    }

    static Erased of(Document document) {
        return new Erased(Coverage.of(document, "spans").gaps());
    }
}
