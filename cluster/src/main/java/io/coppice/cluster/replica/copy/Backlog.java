package io.coppice.cluster.replica.copy;

import io.coppice.cluster.replica.log.SharedPart;
import java.util.List;

/// What a replica lacks of its log.
///
/// @param waiting the parts that it does not show
/// @param damaged the parts that it shows, and must fetch again
/// @param blocked whether a mutation waits for some of them, and all later entries behind that
public record Backlog(
        Standing standing, List<SharedPart> waiting, List<SharedPart> damaged, boolean blocked) {
    /// The parts that keep it from showing the table as of a position, or a later one.
    public List<SharedPart> before(long position) {
        return waiting.stream()
                .filter(part ->
                        part.lineage().origin() <= position
                                || (blocked && standing.position() < position && !part.inserted()))
                .toList();
    }

    public boolean hasReached(long position) {
        return standing.position() >= position && before(position).isEmpty();
    }

    /// Whether it shows the rows of the insert at a position.
    public boolean shows(long position) {
        return standing.complete() >= position
                || (standing.position() >= position
                        && waiting.stream().noneMatch(part -> part.lineage().spans(position)));
    }
}
