package io.coppice.postgres.function.json;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.regex.LetterClasses;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.jsonpath.JsonPath;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// The routines that run a `jsonpath` over `jsonb`.
public final class PathRoutines {
    /// What a routine makes of a path that is ready to run.
    private interface Use {
        void apply(PathWalk walk, boolean silent, VectorBuilder out);
    }

    private PathRoutines() {}

    public static List<Routine> all() {
        List<Routine> routines =
                new ArrayList<>(
                        List.of(
                                declared(
                                        "@?(jsonb, jsonpath) bool",
                                        "Whether the path gives any value. NULL if it fails.",
                                        PathRoutines::exists),
                                declared(
                                        "@@(jsonb, jsonpath) bool",
                                        "The truth of a path that is a condition. NULL if it fails.",
                                        PathRoutines::match)));
        for (String suffix : List.of("", "_tz")) {
            String parameters =
                    suffix
                            + "(target jsonb, path jsonpath, vars jsonb = '{}', silent bool = false) ";
            routines.addAll(
                    List.of(
                            declared(
                                    "jsonb_path_exists" + parameters + "bool",
                                    "Whether the path gives any value.",
                                    PathRoutines::exists),
                            declared(
                                    "jsonb_path_match" + parameters + "bool",
                                    "The truth of a path that is a condition.",
                                    PathRoutines::match),
                            declared(
                                    "jsonb_path_query" + parameters + "setof jsonb",
                                    "A row for each value of the path.",
                                    (walk, silent, out) -> {
                                        values(walk, silent)
                                                .forEach(value -> value.appendTo(out.child(0)));
                                        out.endRow();
                                    }),
                            declared(
                                    "jsonb_path_query_array" + parameters + "jsonb",
                                    "The values of the path, as an array.",
                                    (walk, silent, out) ->
                                            new Json.Items(values(walk, silent)).appendTo(out)),
                            declared(
                                    "jsonb_path_query_first" + parameters + "jsonb",
                                    "The first value of the path.",
                                    (walk, silent, out) ->
                                            values(walk, silent).stream()
                                                    .findFirst()
                                                    .ifPresentOrElse(
                                                            value -> value.appendTo(out),
                                                            out::appendNull))));
        }
        return routines;
    }

    /// Only a routine whose name ends in `_tz` knows the session's time zone.
    private static Routine declared(String signature, String summary, Use use) {
        Routine.Draft draft = routine(signature).is(summary);
        return draft.binds(
                FEW_VALUES,
                call -> {
                    ZoneId zone = signature.contains("_tz(") ? call.sessionZone() : null;
                    return Rowwise.bind(
                            call,
                            Rowwise.resultType(draft).withNullable(true),
                            () -> {
                                Function<Row, PathWalk> walks = walks(1, zone);
                                return (row, out) -> {
                                    Json variables =
                                            row.count() > 2
                                                    ? LazyMembers.of(row, 2)
                                                    : new Json.Members();
                                    if (!(variables
                                            instanceof Json.Members(Map<String, Json> members))) {
                                        throw Rowwise.invalid(
                                                "The variables of a jsonpath are given as an object");
                                    }
                                    use.apply(
                                            walks.apply(row).over(LazyMembers.of(row, 0), members),
                                            row.count() == 2 || row.truth(3),
                                            out);
                                };
                            });
                });
    }

    /// Gives the walk of a row's path, and reads that anew only when it changes.
    static Function<Row, PathWalk> walks(int argument, @Nullable ZoneId zone) {
        Map<String, PathWalk> last = new HashMap<>();
        return row -> {
            String text = row.text(argument);
            if (!last.containsKey(text)) {
                last.clear();
            }
            return last.computeIfAbsent(
                    text, _ -> new PathWalk(JsonPath.parse(text), LetterClasses.LIBC, zone));
        };
    }

    private static List<Json> values(PathWalk walk, boolean silent) {
        List<Json> found = new ArrayList<>();
        try {
            walk.collect(found);
        } catch (PathFailure failure) {
            if (!silent) {
                throw failure;
            }
        }
        return found;
    }

    private static void exists(PathWalk walk, boolean silent, VectorBuilder out) {
        try {
            out.appendLong(walk.exists() ? 1 : 0);
        } catch (PathFailure failure) {
            if (!silent) {
                throw failure;
            }
            out.appendNull();
        }
    }

    private static void match(PathWalk walk, boolean silent, VectorBuilder out) {
        List<Json> found = values(walk, silent);
        Json.Word truth =
                found.size() == 1 && found.getFirst() instanceof Json.Word word ? word : null;
        if (truth == null && !silent) {
            throw new PathFailure("must give a single boolean");
        }
        if (truth == null || truth == Json.Word.NULL) {
            out.appendNull();
        } else {
            out.appendLong(truth == Json.Word.TRUE ? 1 : 0);
        }
    }
}
