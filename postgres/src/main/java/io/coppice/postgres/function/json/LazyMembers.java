package io.coppice.postgres.function.json;

import static io.coppice.core.text.JsonText.ABSENT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.postgres.routine.Row;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The members of a `jsonb` object, read from its text only as far as a path asks for them.
final class LazyMembers extends AbstractMap<String, Json> {
    private final JsonText json;
    private final int object;

    private LazyMembers(JsonText json, int object) {
        this.json = json;
        this.object = object;
    }

    /// An argument as a tree that cannot be changed.
    static Json of(Row row, int argument) {
        return of(Documents.text(row, argument), row.start(argument));
    }

    private static Json of(JsonText json, int value) {
        if (json.at(value) != '[') {
            return json.at(value) == '{'
                    ? new Json.Members(new LazyMembers(json, value))
                    : Json.of(json, value);
        }
        List<Json> items = new ArrayList<>();
        for (int item = json.first(value); item != ABSENT; item = json.next(item)) {
            items.add(of(json, item));
        }
        return new Json.Items(items);
    }

    @Override
    public @Nullable Json get(Object key) {
        byte[] name = key.toString().getBytes(UTF_8);
        int value = json.member(object, name, 0, name.length, false, new TextBuffer(0));
        return value == ABSENT ? null : of(json, value);
    }

    @Override
    public Set<Map.Entry<String, Json>> entrySet() {
        Map<String, Json> members = new LinkedHashMap<>();
        for (int key = json.first(object); key != ABSENT; key = json.next(key)) {
            members.put(Documents.string(json, key), of(json, json.valueOf(key)));
        }
        return members.entrySet();
    }
}
