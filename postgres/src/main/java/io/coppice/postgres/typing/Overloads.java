package io.coppice.postgres.typing;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Signature;
import io.coppice.postgres.routine.Signature.Shape;
import io.coppice.postgres.routine.Signature.Slot;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Chooses among the routines of one name, by the steps in the chapter of PostgreSQL's manual on
/// type conversion. An argument whose type is still open has none here.
final class Overloads {
    /// A routine that can take the arguments.
    ///
    /// @param places for each argument, the place of its parameter
    record Match(Routine routine, List<Integer> places) {
        Slot slot(int argument) {
            return routine.signature().at(places.get(argument));
        }
    }

    private static final int MOST_REMEMBERED = 10_000;
    private static final Map<List<Object>, Match> CHOSEN = new ConcurrentHashMap<>();

    private final List<Optional<PostgresType>> types;

    private Overloads(List<Optional<PostgresType>> types) {
        this.types = types;
    }

    /// @param names for each argument, the name of its parameter or an empty one
    static Match choose(
            String name,
            List<Optional<PostgresType>> types,
            List<String> names,
            boolean withinGroup) {
        if (CHOSEN.size() > MOST_REMEMBERED) {
            CHOSEN.clear();
        }
        return CHOSEN.computeIfAbsent(
                List.of(name, types, names, withinGroup),
                _ -> new Overloads(types).choose(name, names, withinGroup));
    }

    private Match choose(String name, List<String> names, boolean withinGroup) {
        List<Match> matches = new ArrayList<>();
        for (Routine routine : Routines.named(name)) {
            List<Integer> places =
                    routine.withinGroup() == withinGroup
                            ? places(routine.signature(), names)
                            : null;
            if (places != null && takes(new Match(routine, places))) {
                matches.add(new Match(routine, places));
            }
        }
        boolean operator = !Character.isLetter(name.charAt(0));
        if (matches.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FUNCTION,
                    "The "
                            + described(name, operator)
                            + " does not exist. Cast an argument to a type that it takes");
        }
        // An operator's open argument is first taken to be like the other.
        Overloads alike = operator && types.size() == 2 ? assumingKnownType() : this;
        List<Match> best =
                matches.stream()
                        .filter(match ->
                                alike != null && alike.count(match, alike::isExact) == types.size())
                        .toList();
        if (best.isEmpty()) {
            best = most(matches, this::isExact);
            best =
                    most(
                            best,
                            (match, argument) ->
                                    isExact(match, argument) || isPreferred(match, argument));
            best = byCategoryOfOpen(best);
            Overloads assumed = assumingKnownType();
            best =
                    best.size() > 1 && assumed != null
                            ? best.stream().filter(assumed::takes).toList()
                            : best;
        }
        best =
                best.size() > 1
                        ? best.stream()
                                .filter(match -> !match.routine().signature().variadic())
                                .toList()
                        : best;
        if (best.size() != 1) {
            throw new CoppiceException(
                    ErrorCode.AMBIGUOUS_FUNCTION,
                    "The "
                            + described(name, operator)
                            + " is not unique. Cast an argument to say which is meant");
        }
        return best.getFirst();
    }

    private String described(String name, boolean operator) {
        List<String> spelled =
                types.stream()
                        .map(type -> type.map(PostgresType::sqlName).orElse("unknown"))
                        .toList();
        return !operator
                ? "function " + name + "(" + String.join(", ", spelled) + ")"
                : "operator "
                        + (spelled.size() == 2 ? spelled.getFirst() + " " : "")
                        + name
                        + " "
                        + spelled.getLast();
    }

    /// Where the arguments go, or null unless each parameter then has a value or a default.
    private static @Nullable List<Integer> places(Signature signature, List<String> names) {
        List<Slot> parameters = signature.parameters();
        List<Integer> places = new ArrayList<>();
        for (String name : names) {
            int place =
                    name.isEmpty()
                            ? places.size()
                            : IntStream.range(0, parameters.size())
                                    .filter(i -> name.equals(parameters.get(i).name()))
                                    .findFirst()
                                    .orElse(-1);
            if (place < 0
                    || (place >= parameters.size() && !signature.variadic())
                    || (!name.isEmpty() && places.contains(place))) {
                return null;
            }
            places.add(place);
        }
        return IntStream.range(0, parameters.size())
                        .allMatch(i -> parameters.get(i).absent() != null || places.contains(i))
                ? places
                : null;
    }

    private boolean takes(Match match) {
        List<Base> shared = new ArrayList<>();
        boolean hasArray =
                match.routine().signature().parameters().stream()
                        .anyMatch(slot -> slot.shape() == Shape.ANYARRAY);
        boolean needsEnum = false;
        for (int i = 0; i < types.size(); i++) {
            Slot slot = match.slot(i);
            needsEnum |= slot.shape() == Shape.ANYENUM;
            PostgresType type = types.get(i).orElse(null);
            if (type == null) {
                continue;
            }
            boolean fits =
                    switch (slot.shape()) {
                        case FIXED -> Coercions.exists(type, slot.type(), CastContext.IMPLICIT);
                        case ANY -> true;
                        case ANYELEMENT -> !(hasArray && type.array());
                        case ANYNONARRAY -> !type.array();
                        case ANYENUM -> type.equals(Base.ENUM.single());
                        case ANYARRAY -> type.array();
                    };
            if (!fits) {
                return false;
            }
            if (slot.shape().isShared()) {
                shared.add(type.base());
            }
        }
        return shared.isEmpty()
                ? !needsEnum
                : CommonType.of(shared.stream().map(Base::single).toList()) != null;
    }

    private interface Test {
        boolean holds(Match match, int argument);
    }

    private boolean isExact(Match match, int argument) {
        return match.slot(argument).shape() == Shape.FIXED
                && types.get(argument).equals(Optional.of(match.slot(argument).type()));
    }

    private boolean isPreferred(Match match, int argument) {
        return isPreferred(match.slot(argument))
                && types.get(argument)
                        .filter(type -> type.category().equals(category(match.slot(argument))))
                        .isPresent();
    }

    private static boolean isPreferred(Slot slot) {
        return slot.shape() == Shape.FIXED
                && !slot.type().array()
                && slot.type().base().isPreferred();
    }

    private static String category(Slot slot) {
        return slot.shape() == Shape.FIXED ? slot.type().category() : "P";
    }

    private long count(Match match, Test test) {
        return IntStream.range(0, types.size())
                .filter(argument -> test.holds(match, argument))
                .count();
    }

    private List<Match> most(List<Match> matches, Test test) {
        long most = matches.stream().mapToLong(match -> count(match, test)).max().orElse(0);
        return matches.stream().filter(match -> count(match, test) == most).toList();
    }

    /// An open argument is a string if any match takes one there, or else of the category that all
    /// take. In that category, the preferred type wins.
    private List<Match> byCategoryOfOpen(List<Match> matches) {
        List<Match> kept = new ArrayList<>(matches);
        for (int i = 0; i < types.size(); i++) {
            int argument = i;
            if (types.get(i).isPresent()) {
                continue;
            }
            Set<String> categories =
                    matches.stream()
                            .map(match -> category(match.slot(argument)))
                            .collect(Collectors.toSet());
            if (categories.size() > 1 && !categories.contains("S")) {
                return matches;
            }
            String category = categories.contains("S") ? "S" : categories.iterator().next();
            boolean anyPreferred =
                    matches.stream()
                            .anyMatch(match ->
                                    category(match.slot(argument)).equals(category)
                                            && isPreferred(match.slot(argument)));
            kept.removeIf(match ->
                    !category(match.slot(argument)).equals(category)
                            || (anyPreferred && !isPreferred(match.slot(argument))));
        }
        return kept.isEmpty() ? matches : kept;
    }

    /// With the open arguments like the others, if those all have one type.
    private @Nullable Overloads assumingKnownType() {
        List<Optional<PostgresType>> known =
                types.stream().filter(Optional::isPresent).distinct().toList();
        return types.stream().allMatch(Optional::isPresent)
                ? this
                : known.size() == 1
                        ? new Overloads(Collections.nCopies(types.size(), known.getFirst()))
                        : null;
    }
}
