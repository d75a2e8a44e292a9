package io.coppice.core.regex;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.bounds.Probe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The plain text that a string must hold to match a pattern, as a formula that an index can check.
/// `disk (full|error): \d+ left` needs one of `disk full: ` and `disk error: `, and also ` left`.
public final class RequiredText {
    /// How many texts a stretch of the pattern may stand for before it is cut in two.
    private static final int MOST_SPELLINGS = 16;

    private static final int MOST_CHARACTERS = 6;
    private static final Set<String> EMPTY = Set.of("");
    private static final Need NOTHING = _ -> true;

    /// Whether the texts are for the string with its ASCII letters in lower case.
    private final boolean lowered;

    private final Need need;

    private interface Need {
        boolean mayBeMet(Probe probe);
    }

    /// What is known of a node.
    ///
    /// @param spellings all the texts that it matches, if they are few
    private record Known(@Nullable Set<String> spellings, Need need) {
        static final Known OPEN = new Known(null, NOTHING);

        static Known of(Set<String> spellings) {
            List<byte[]> texts = spellings.stream().map(text -> text.getBytes(UTF_8)).toList();
            return new Known(
                    spellings,
                    spellings.contains("")
                            ? NOTHING
                            : probe ->
                                    texts.stream()
                                            .anyMatch(
                                                    text -> probe.mayContain(text, false, false)));
        }
    }

    RequiredText(Node pattern) {
        lowered = ignoresCase(pattern);
        need = analyse(pattern).need;
    }

    /// Whether some string behind the probe may match.
    public boolean mayBeIn(Probe strings) {
        Probe probe = lowered ? strings.lowered() : strings;
        return probe == null || need.mayBeMet(probe);
    }

    private static boolean ignoresCase(Node node) {
        return switch (node) {
            case Node.OneOf one -> {
                int[] members = members(one.characters());
                yield Arrays.stream(members).map(RequiredText::lower).distinct().count()
                        < members.length;
            }
            case Node.Anchor _ -> false;
            case Node.Sequence sequence ->
                    sequence.items().stream().anyMatch(RequiredText::ignoresCase);
            case Node.Choice choice ->
                    choice.branches().stream().anyMatch(RequiredText::ignoresCase);
            case Node.Repeat repeat -> ignoresCase(repeat.body());
            case Node.Group group -> ignoresCase(group.body());
        };
    }

    private Known analyse(Node node) {
        return switch (node) {
            case Node.OneOf one -> {
                int[] members = members(one.characters());
                yield members.length == 0
                        ? Known.OPEN
                        : Known.of(
                                Arrays.stream(members)
                                        .mapToObj(each ->
                                                Character.toString(lowered ? lower(each) : each))
                                        .collect(Collectors.toSet()));
            }
            case Node.Anchor _ -> Known.of(EMPTY);
            case Node.Group group -> analyse(group.body());
            case Node.Sequence sequence -> sequence(sequence.items());
            case Node.Choice choice ->
                    choice(choice.branches().stream().map(this::analyse).toList());
            case Node.Repeat repeat when repeat.min() > 0 ->
                    new Known(null, analyse(repeat.body()).need);
            case Node.Repeat repeat ->
                    repeat.max() == 1
                            ? choice(List.of(analyse(repeat.body()), Known.of(EMPTY)))
                            : Known.OPEN;
        };
    }

    private Known sequence(List<Node> items) {
        List<Need> needs = new ArrayList<>();
        Set<String> run = EMPTY;
        for (Node item : items) {
            Known next = analyse(item);
            if (next.spellings != null && run.size() * next.spellings.size() <= MOST_SPELLINGS) {
                Set<String> longer = new HashSet<>();
                for (String start : run) {
                    next.spellings.forEach(end -> longer.add(start + end));
                }
                run = longer;
            } else {
                needs.add(Known.of(run).need);
                needs.add(next.spellings == null ? next.need : NOTHING);
                run = next.spellings == null ? EMPTY : next.spellings;
            }
        }
        if (needs.isEmpty()) {
            return Known.of(run);
        }
        needs.add(Known.of(run).need);
        return new Known(null, probe -> needs.stream().allMatch(each -> each.mayBeMet(probe)));
    }

    private static Known choice(List<Known> branches) {
        Set<String> all = new HashSet<>();
        for (Known branch : branches) {
            if (branch.spellings == null || all.size() + branch.spellings.size() > MOST_SPELLINGS) {
                return new Known(
                        null,
                        probe -> branches.stream().anyMatch(each -> each.need.mayBeMet(probe)));
            }
            all.addAll(branch.spellings);
        }
        return Known.of(all);
    }

    /// A set's members, if they are few and each stands only for its own bytes, or else none.
    private static int[] members(CharacterSet set) {
        int[] edges = set.edges();
        int[] members =
                IntStream.range(0, edges.length / 2)
                        .flatMap(i -> IntStream.range(edges[2 * i], edges[2 * i + 1]))
                        .limit(MOST_CHARACTERS + 1)
                        .toArray();
        return members.length > MOST_CHARACTERS
                        || Arrays.stream(members)
                                .anyMatch(each ->
                                        each == Characters.REPLACEMENT
                                                || Character.getType(each) == Character.SURROGATE)
                ? new int[0]
                : members;
    }

    private static int lower(int character) {
        return character < 0x80 ? Character.toLowerCase(character) : character;
    }
}
