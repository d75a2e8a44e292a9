package io.coppice.sql.bind;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/// The rule for matching a name: exactly, else in any letter case where that is unambiguous.
public final class Names {
    private Names() {}

    /// The one known name that `name` means.
    public static Optional<String> match(String name, Collection<String> known) {
        if (known.contains(name)) {
            return Optional.of(name);
        }
        List<String> similar = known.stream().filter(name::equalsIgnoreCase).distinct().toList();
        return similar.size() == 1 ? Optional.of(similar.getFirst()) : Optional.empty();
    }
}
