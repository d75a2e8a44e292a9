package io.coppice.cluster.replica.copy;

import io.coppice.cluster.replica.keeper.Membership;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// How far a replica's table has followed its log. It is stored under `replica/TABLE_ID` in the
/// directory's state, as a format version and these words, and commits with the parts that it tells
/// of.
///
/// @param generation see [Place]
/// @param owner see [Roster.Report], as for `position` and `complete`
/// @param mutation the position of the last mutation that it shows
/// @param joined the position of the log when it was created
public record Standing(
        String generation, String owner, long position, long complete, long mutation, long joined) {
    private static final String VERSION = "1";

    public static Standing onAdmission(Membership.Admission admission) {
        return new Standing(
                admission.place().generation(),
                admission.owner(),
                0,
                0,
                0,
                admission.contents().position());
    }

    /// A backup has none.
    public static Optional<Standing> in(Snapshot snapshot, long tableId) {
        return Optional.ofNullable(snapshot.state().get(key(tableId)))
                .map(text -> {
                    String[] words = text.split(" ", -1);
                    if (!words[0].equals(VERSION)) {
                        throw new CoppiceException(
                                ErrorCode.UNKNOWN_FORMAT_VERSION,
                                "A replica's state has version "
                                        + words[0]
                                        + ", and this release reads "
                                        + VERSION
                                        + ". Use a later release");
                    }
                    return new Standing(
                            words[1],
                            words[2],
                            Long.parseLong(words[3]),
                            Long.parseLong(words[4]),
                            Long.parseLong(words[5]),
                            Long.parseLong(words[6]));
                });
    }

    static String key(long tableId) {
        return "replica/" + tableId;
    }

    public Change stored(long tableId) {
        return new Change.SetState(
                key(tableId),
                Stream.of(VERSION, generation, owner, position, complete, mutation, joined)
                        .map(String::valueOf)
                        .collect(Collectors.joining(" ")));
    }

    /// The changes that remove all state of a replica.
    public static List<Change> erasure(Snapshot snapshot, long tableId) {
        return Stream.concat(
                        Stream.of(key(tableId)), Holding.all(snapshot, tableId).keySet().stream())
                .<Change>map(key -> new Change.SetState(key, null))
                .toList();
    }

    /// Whether it has yet to get the rows that the table had when it was created.
    public boolean isJoining() {
        return complete < joined;
    }
}
