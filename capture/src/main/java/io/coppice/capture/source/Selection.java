package io.coppice.capture.source;

import java.util.List;
import java.util.Map;

/// Which of the source's tables a capture follows.
///
/// @param all whether it follows every table that `known` does not rule out
/// @param names tables to follow whenever one has such a name
/// @param known by OID, whether a table is followed under whatever name
public record Selection(boolean all, List<SourceName> names, Map<Long, Boolean> known) {
    public static final Selection ALL = new Selection(true, List.of(), Map.of());

    public boolean includes(long oid, SourceName name) {
        return known.getOrDefault(oid, all || names.contains(name));
    }
}
