package io.coppice.postgres.function.json;

import static io.coppice.core.text.JsonText.ABSENT;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.rowwise;
import static io.coppice.postgres.routine.Rowwise.writing;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.function.array.Cells;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The routines that give JSON with something added, replaced or removed.
public final class JsonChanges {
    /// What happens at the end of a path.
    private enum Change {
        REPLACE,
        SET,
        INSERT_BEFORE,
        INSERT_AFTER,
        DELETE
    }

    private JsonChanges() {}

    public static List<Routine> all() {
        Routine joined =
                rowwise(
                        "||(jsonb, jsonb) jsonb",
                        "The members of both objects, or else the elements of both.",
                        (row, out) -> joined(Json.of(row, 0), Json.of(row, 1)).appendTo(out));
        Routine deleted =
                rowwise(
                        "#-(jsonb, text[]) jsonb",
                        "Without the value at a path.",
                        (row, out) -> changed(row, Change.DELETE, Json.Word.NULL).appendTo(out));
        List<Routine> removals =
                List.of(
                        rowwise(
                                "-(jsonb, text) jsonb",
                                "Without a key, or the elements that are that string.",
                                (row, out) -> without(row, List.of(row.text(1))).appendTo(out)),
                        rowwise(
                                "-(jsonb, text[]) jsonb",
                                "Without any of the keys or strings.",
                                (row, out) ->
                                        without(row, Cells.of(row, 1).strings()).appendTo(out)),
                        rowwise(
                                "-(jsonb, int4) jsonb",
                                "Without an array's element.",
                                (row, out) -> {
                                    Json array =
                                            Json.of(
                                                    Documents.text(row, 0),
                                                    Documents.root(row, '['));
                                    change(
                                            array,
                                            List.of(Long.toString(row.integer(1))),
                                            0,
                                            Change.DELETE,
                                            array);
                                    array.appendTo(out);
                                }));
        String change = "(jsonb_in jsonb, path text[], replacement jsonb, ";
        List<Routine> routines = new ArrayList<>(removals);
        removals.forEach(removal -> routines.add(removal.alias("jsonb_delete")));
        routines.addAll(
                List.of(
                        joined,
                        joined.alias("jsonb_concat"),
                        deleted,
                        deleted.alias("jsonb_delete_path"),
                        rowwise(
                                "jsonb_set" + change + "create_if_missing bool = true) jsonb",
                                "With another value at a path.",
                                (row, out) ->
                                        changed(
                                                        row,
                                                        row.truth(3) ? Change.SET : Change.REPLACE,
                                                        Json.of(row, 2))
                                                .appendTo(out)),
                        Rowwise.declared(
                                routine(
                                                "jsonb_set_lax"
                                                        + change
                                                        + "create_if_missing bool = true, null_value_treatment text = 'use_json_null') jsonb")
                                        .is("The same, with a rule for a NULL value.")
                                        .seeingNulls(),
                                true,
                                () -> JsonChanges::setLax),
                        rowwise(
                                "jsonb_insert" + change + "insert_after bool = false) jsonb",
                                "With a new value at a path.",
                                (row, out) ->
                                        changed(
                                                        row,
                                                        row.truth(3)
                                                                ? Change.INSERT_AFTER
                                                                : Change.INSERT_BEFORE,
                                                        Json.of(row, 2))
                                                .appendTo(out)),
                        writing(
                                "jsonb_pretty(jsonb) text",
                                "With each item on an indented line.",
                                (row, out) -> Json.of(row, 0).print(true, 0, out))));
        for (String type : Documents.TYPES) {
            routines.add(
                    writing(
                            type
                                    + "_strip_nulls(target "
                                    + type
                                    + ", strip_in_arrays bool = false) "
                                    + type,
                            "Without the members that are null, and perhaps such elements.",
                            (row, out) ->
                                    stripped(
                                            Documents.text(row, 0),
                                            Documents.root(row, 0),
                                            row.truth(1),
                                            type.equals("json") ? "" : " ",
                                            out)));
        }
        return routines;
    }

    private static Json joined(Json a, Json b) {
        if (a instanceof Json.Members first && b instanceof Json.Members second) {
            first.members().putAll(second.members());
            return first;
        }
        return new Json.Items(
                Stream.of(a, b)
                        .flatMap(side ->
                                side instanceof Json.Items(List<Json> items)
                                        ? items.stream()
                                        : Stream.of(side))
                        .toList());
    }

    private static Json container(Row row) {
        Json document = Json.of(row, 0);
        if (document.isScalar()) {
            throw Rowwise.invalid(
                    "Nothing can be set in a JSON " + document.typeName() + ", or deleted from it");
        }
        return document;
    }

    private static Json without(Row row, List<? extends @Nullable String> keys) {
        Json document = container(row);
        if (document instanceof Json.Members object) {
            object.members().keySet().removeIf(keys::contains);
        } else {
            document.children()
                    .removeIf(
                            item -> item instanceof Json.Text text && keys.contains(text.value()));
        }
        return document;
    }

    private static void setLax(Row row, VectorBuilder out) {
        if (row.isNull(0) || row.isNull(1) || row.isNull(3)) {
            out.appendNull();
            return;
        }
        Change set = row.truth(3) ? Change.SET : Change.REPLACE;
        Json result =
                switch (row.isNull(4) ? "" : row.isNull(2) ? row.text(4) : "use_json_null") {
                    case "use_json_null" ->
                            changed(row, set, row.isNull(2) ? Json.Word.NULL : Json.of(row, 2));
                    case "delete_key" -> changed(row, Change.DELETE, Json.Word.NULL);
                    case "return_target" -> Json.of(row, 0);
                    case "raise_exception" ->
                            throw new CoppiceException(
                                    ErrorCode.NULL_IS_NOT_ALLOWED,
                                    "The JSON value must not be NULL");
                    default ->
                            throw Rowwise.invalid(
                                    "null_value_treatment is delete_key, return_target, use_json_null or raise_exception");
                };
        result.appendTo(out);
    }

    private static Json changed(Row row, Change change, Json value) {
        Json document = container(row);
        if (Cells.dimensions(row, 1).length > 1) {
            throw new CoppiceException(
                    ErrorCode.INVALID_SUBSCRIPT, "A path is an array of one dimension");
        }
        List<@Nullable String> path = Cells.of(row, 1).strings();
        if (!path.isEmpty()
                && !(document.children().isEmpty()
                        && (change == Change.DELETE || change == Change.REPLACE))) {
            change(document, path, 0, change, value);
        }
        return document;
    }

    /// All steps but the last must exist, or nothing changes. An index beyond an array's end adds
    /// an element at that end.
    private static void change(
            Json node,
            List<? extends @Nullable String> path,
            int level,
            Change change,
            Json value) {
        String step = path.get(level);
        boolean last = level == path.size() - 1;
        boolean inserts = change == Change.INSERT_BEFORE || change == Change.INSERT_AFTER;
        if (step == null) {
            throw new CoppiceException(
                    ErrorCode.NULL_IS_NOT_ALLOWED, "Step " + (level + 1) + " of the path is NULL");
        }
        if (node instanceof Json.Members(Map<String, Json> members)) {
            Json child = members.get(step);
            if (!last && child != null) {
                change(child, path, level + 1, change, value);
            } else if (last && change == Change.DELETE) {
                members.remove(step);
            } else if (last && inserts && child != null) {
                throw Rowwise.invalid(
                        "The key \"" + step + "\" exists. Replace its value with jsonb_set");
            } else if (last && (child != null || change != Change.REPLACE)) {
                members.put(step, value);
            }
        } else if (node instanceof Json.Items(List<Json> items)) {
            Integer given = Documents.index(step);
            if (given == null) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_PARSE_TEXT,
                        "Step " + (level + 1) + " of the path is not an integer: \"" + step + "\"");
            }
            int index = given < 0 ? given + items.size() : given;
            if (index < 0 || index >= items.size()) {
                if (last && (inserts || change == Change.SET)) {
                    items.add(index < 0 ? 0 : items.size(), value);
                }
            } else if (!last) {
                change(items.get(index), path, level + 1, change, value);
            } else if (inserts) {
                items.add(change == Change.INSERT_AFTER ? index + 1 : index, value);
            } else if (change == Change.DELETE) {
                items.remove(index);
            } else {
                items.set(index, value);
            }
        }
    }

    /// @param gap what follows each comma and colon
    private static void stripped(
            JsonText json, int value, boolean inArrays, String gap, TextBuffer out) {
        boolean object = json.at(value) == '{';
        if (json.at(value) == '"') {
            JsonPrinter.quote(Documents.string(json, value).getBytes(UTF_8), out);
        } else if (!object && json.at(value) != '[') {
            out.append(json.bytes(), value, json.end(value));
        } else {
            int start = out.append(object ? '{' : '[').size();
            for (int item = json.first(value); item != ABSENT; item = json.next(item)) {
                if (json.at(json.valueOf(item)) != 'n' || !(object || inArrays)) {
                    stripped(
                            json,
                            item,
                            inArrays,
                            gap,
                            out.size() > start ? out.append(',').append(gap) : out);
                    if (object) {
                        stripped(
                                json,
                                json.valueOf(item),
                                inArrays,
                                gap,
                                out.append(':').append(gap));
                    }
                }
            }
            out.append(object ? '}' : ']');
        }
    }
}
