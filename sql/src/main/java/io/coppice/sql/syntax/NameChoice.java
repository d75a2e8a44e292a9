package io.coppice.sql.syntax;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Some users or roles: those named or, as in `ALL EXCEPT a, b`, all others.
public record NameChoice(boolean allExcept, List<String> names) {
    public static final NameChoice ALL = new NameChoice(true, List.of());
    public static final NameChoice NONE = new NameChoice(false, List.of());

    /// Stands for CURRENT_USER in a statement. No name has a colon.
    public static final String CURRENT_USER = ":current";

    public NameChoice {
        names = names.stream().distinct().toList();
    }

    public boolean has(String name) {
        return names.contains(name) != allExcept;
    }

    /// Whether it means a user who goes by all these names: its own, and those of its roles.
    public boolean means(Set<String> own) {
        return names.stream().anyMatch(own::contains) != allExcept;
    }

    /// The same with another name in place of one, or without that one.
    public NameChoice renamed(String from, @Nullable String to) {
        return new NameChoice(
                allExcept,
                names.stream()
                        .flatMap(name -> Stream.ofNullable(name.equals(from) ? to : name))
                        .toList());
    }

    @Override
    public String toString() {
        String list = names.stream().map(Quoting::name).collect(Collectors.joining(", "));
        if (names.isEmpty()) {
            return allExcept ? "ALL" : "NONE";
        }
        return allExcept ? "ALL EXCEPT " + list : list;
    }
}
