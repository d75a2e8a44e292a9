package io.coppice.core.function.declaration;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.function.Predicate;

/// What a function accepts in one position.
public record Parameter(
        String name,
        Predicate<DataType> accepts,
        boolean isConstant,
        boolean isOptional,
        boolean isRepeated) {
    public static final Parameter ANY = of("value", _ -> true);
    public static final Parameter NUMBER = of("number", DataType::isNumber);
    public static final Parameter INTEGER = of("integer", DataType::isInteger);
    public static final Parameter CONDITION =
            of("condition", type -> type.isNumber() || type.kind() == Kind.NOTHING);
    public static final Parameter TEXT = of("string", type -> type.kind() == Kind.STRING);
    public static final Parameter TIME =
            of("date or time", type -> type.isDate() || type.isDateTime());
    public static final Parameter ARRAY = of("array", type -> type.kind() == Kind.ARRAY);
    public static final Parameter MAP = of("map", type -> type.kind() == Kind.MAP);
    public static final Parameter TIME_ZONE = TEXT.named("time zone").constant().optional();

    public static Parameter of(String name, Predicate<DataType> accepts) {
        return new Parameter(name, accepts, false, false, false);
    }

    public Parameter named(String other) {
        return new Parameter(other, accepts, isConstant, isOptional, isRepeated);
    }

    public Parameter or(Parameter other) {
        return of(name + " or " + other.name, accepts.or(other.accepts));
    }

    public Parameter constant() {
        return new Parameter(name, accepts, true, isOptional, isRepeated);
    }

    public Parameter optional() {
        return new Parameter(name, accepts, isConstant, true, isRepeated);
    }

    /// Any number of these, none included.
    public Parameter repeated() {
        return new Parameter(name, accepts, isConstant, true, true);
    }

    @Override
    public String toString() {
        String text = (isConstant ? "constant " : "") + name + (isRepeated ? "..." : "");
        return isOptional ? "[" + text + "]" : text;
    }
}
