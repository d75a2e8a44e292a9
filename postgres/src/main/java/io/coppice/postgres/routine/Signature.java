package io.coppice.postgres.routine;

import io.coppice.postgres.type.PostgresType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/// What a routine takes and gives, read from a line such as `lpad(text, int4, fill text = ' ')
/// text`.
///
/// A type is one of [PostgresType#named], or a [Shape]. A parameter may have a name before it and a
/// default after it, and the last may be `variadic`. After `setof`, the result may have the name of
/// its column.
///
/// @param key the name with the parameters' types, as in `lpad(text,int4,text)`. Stored expressions
///   hold it, so neither may change.
public record Signature(
        String name,
        List<Slot> parameters,
        boolean variadic,
        boolean givesRows,
        Slot result,
        String key,
        String text) {
    /// How a slot's type follows from the arguments. All but the first two stand for one type in a
    /// call, which their arguments are converted to.
    public enum Shape {
        /// The slot's own type.
        FIXED,
        /// Any type, and each argument its own.
        ANY,
        ANYELEMENT,
        ANYNONARRAY,
        ANYENUM,
        ANYARRAY;

        public boolean isShared() {
            return this != FIXED && this != ANY;
        }
    }

    /// A parameter or the result.
    ///
    /// @param type text unless the shape is fixed
    /// @param absent the text of its default
    public record Slot(
            @Nullable String name, Shape shape, PostgresType type, @Nullable String absent) {
        static Slot parse(String text) {
            int equals = text.indexOf(" = ");
            String head = equals < 0 ? text : text.substring(0, equals);
            int space = head.indexOf(' ');
            String type = head.substring(space + 1);
            boolean open = type.startsWith("any");
            return new Slot(
                    space < 0 ? null : head.substring(0, space),
                    open ? Shape.valueOf(type.toUpperCase(Locale.ROOT)) : Shape.FIXED,
                    open ? PostgresType.TEXT : PostgresType.named(type),
                    equals < 0 ? null : text.substring(equals + 3).replace("'", ""));
        }

        String typeName() {
            return shape != Shape.FIXED
                    ? shape.name().toLowerCase(Locale.ROOT)
                    : type.base().single().name() + (type.array() ? "[]" : "");
        }
    }

    public static Signature parse(String text) {
        int open = text.indexOf('(');
        int close = text.lastIndexOf(") ");
        String listed = text.substring(open + 1, close);
        String result = text.substring(close + 2);
        List<Slot> parameters = new ArrayList<>();
        StringJoiner key = new StringJoiner(",", text.substring(0, open + 1), ")");
        for (String parameter :
                listed.isEmpty()
                        ? new String[0]
                        : listed.replace("variadic ", "").split(", ", -1)) {
            parameters.add(Slot.parse(parameter));
            key.add(parameters.getLast().typeName());
        }
        return new Signature(
                text.substring(0, open),
                List.copyOf(parameters),
                listed.contains("variadic "),
                result.startsWith("setof "),
                Slot.parse(result.replace("setof ", "")),
                key.toString(),
                text);
    }

    /// The parameter that takes the argument at a place.
    public Slot at(int place) {
        return parameters.get(Math.min(place, parameters.size() - 1));
    }
}
