package io.coppice.postgres.function.system;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.Identifiers;
import io.coppice.postgres.type.ObjectType;
import io.coppice.postgres.type.OidType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The casts of `oid`, `"char"` and [ObjectType]s, and the searches by which `functions.sql` finds
/// objects.
public final class ObjectRoutines {
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,10}");

    private ObjectRoutines() {}

    public static List<Routine> all() {
        List<Routine> routines = new ArrayList<>();
        for (String type : List.of("int2", "int4", "int8")) {
            routines.add(
                    cast(
                            type,
                            "oid",
                            CastContext.IMPLICIT,
                            (row, out) -> {
                                long value = row.integer(0);
                                if (type.equals("int8")
                                        && (value < 0 || value > OidType.GREATEST)) {
                                    throw OidType.outOfRange(value);
                                }
                                out.appendLong(value & OidType.GREATEST);
                            }));
        }
        for (String type : List.of("oid", "regclass", "regtype", "regnamespace")) {
            routines.add(
                    cast(
                            type,
                            "int4",
                            CastContext.ASSIGNMENT,
                            (row, out) -> out.appendLong(oid(row) << 32 >> 32)));
            routines.add(
                    cast(
                            type,
                            "int8",
                            CastContext.ASSIGNMENT,
                            (row, out) -> out.appendLong(oid(row))));
            if (!type.equals("oid")) {
                routines.add(
                        cast(
                                type,
                                "oid",
                                CastContext.IMPLICIT,
                                (row, out) -> out.appendLong(oid(row))));
            }
        }
        routines.add(
                cast(
                        "char",
                        "int4",
                        CastContext.EXPLICIT,
                        (row, out) -> out.appendLong(TextType.byteOf(Rowwise.bytes(row, 0)))));
        routines.add(
                cast(
                        "int4",
                        "char",
                        CastContext.EXPLICIT,
                        (row, out) -> {
                            if (row.integer(0) != (byte) row.integer(0)) {
                                throw new CoppiceException(
                                        ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                                        "A \"char\" is -128 to 127");
                            }
                            byte[] value = TextType.ofByte((int) row.integer(0));
                            out.appendBytes(value, 0, value.length);
                        }));
        routines.add(
                routine("_pg_object(any, any, any, bool) any")
                        .is(
                                "The object with a number or a name, among some names and their objects. If it is missing, an error or NULL.")
                        .binds(FEW_VALUES, ObjectRoutines::object));
        routines.add(
                Rowwise.writing(
                        "_pg_type_name(regtype, int4) text",
                        "A type's name with a modifier, which is -2 for none at all.",
                        (row, out) ->
                                out.append(
                                        modified(
                                                (int) oid(row),
                                                ObjectType.name(
                                                        row.bytes(0), row.start(0), row.end(0)),
                                                (int) row.integer(1)))));
        return routines;
    }

    public static Literal typeOf(DataType type) {
        VectorBuilder value = new VectorBuilder(Base.REGTYPE.single().usual(), 1);
        byte[] bytes = ObjectType.of(type);
        value.appendBytes(bytes, 0, bytes.length);
        return new Literal(value.type(), value.build());
    }

    /// What stands for a name of several parts among the names of objects.
    public static String key(List<String> parts) {
        return String.join("\0", parts);
    }

    private static Routine cast(
            String from, String to, CastContext context, Row.Function function) {
        return Rowwise.declared(Routine.cast(from, to, context), false, () -> function);
    }

    private static long oid(Row row) {
        return row.type(0).lane() == Lane.LONG
                ? row.integer(0)
                : row.end(0) - row.start(0) < Integer.BYTES
                        ? 0
                        : ObjectType.oid(row.bytes(0), row.start(0));
    }

    private static Expression object(CallSite call) {
        Literal names = call.constant(1);
        Literal objects = call.constant(2);
        Literal strict = call.constant(3);
        boolean byName = call.type(0).kind() == Kind.STRING;
        if (names == null
                || objects == null
                || strict == null
                || !(byName
                        || call.type(0).base() instanceof OidType
                        || call.type(0).kind() == Kind.NOTHING)
                || !(names.value() instanceof ListVector nameList
                        && nameList.elements() instanceof BytesVector keys)
                || !(objects.value() instanceof ListVector objectList
                        && objectList.elements() instanceof BytesVector values)
                || keys.size() != values.size()
                || !(objects.type().element().base() instanceof ObjectType kind)) {
            throw Rowwise.invalid("An object is found by an oid or a name, among constants");
        }
        Map<Object, byte[]> directory = new HashMap<>();
        for (int i = 0; i < values.size(); i++) {
            directory.putIfAbsent(keys.string(i), values.get(i));
            directory.putIfAbsent(ObjectType.oid(values.get(i), 0), values.get(i));
        }
        boolean fails = strict.longValue() != 0;
        return Rowwise.bind(
                call,
                DataType.of(kind).withNullable(!fails),
                () ->
                        (row, out) -> {
                            byte[] found =
                                    byName
                                            ? named(row.text(0).strip(), kind.postgres(), directory)
                                            : numbered(row.integer(0), directory);
                            if (found != null) {
                                out.appendBytes(found, 0, found.length);
                            } else if (fails) {
                                throw missing(kind.postgres(), row.text(0));
                            } else {
                                out.appendNull();
                            }
                        });
    }

    private static byte[] numbered(long oid, Map<Object, byte[]> directory) {
        return directory.getOrDefault(oid, ObjectType.unnamed(oid));
    }

    private static byte @Nullable [] named(String name, Base kind, Map<Object, byte[]> directory) {
        if (name.equals("-")
                || (NUMBER.matcher(name).matches() && Long.parseLong(name) <= OidType.GREATEST)) {
            return numbered(name.equals("-") ? 0 : Long.parseLong(name), directory);
        }
        if (kind != Base.REGTYPE) {
            return directory.get(key(Identifiers.parts(name)));
        }
        byte[] own = ObjectType.builtIn(name);
        if (own != null) {
            return own;
        }
        boolean array = name.endsWith("[]");
        byte[] single =
                directory.get(
                        key(
                                Identifiers.parts(
                                        array ? name.substring(0, name.length() - 2) : name)));
        return single != null && array ? directory.get(ObjectType.oid(single, 0) + 1) : single;
    }

    private static CoppiceException missing(Base kind, String name) {
        return switch (kind) {
            case REGCLASS ->
                    new CoppiceException(
                            ErrorCode.UNKNOWN_TABLE, "The table " + name + " does not exist");
            case REGTYPE ->
                    new CoppiceException(
                            ErrorCode.UNKNOWN_TYPE, "The type " + name + " does not exist");
            default ->
                    new CoppiceException(
                            ErrorCode.UNKNOWN_DATABASE, "The schema " + name + " does not exist");
        };
    }

    private static String modified(int oid, String name, int modifier) {
        PostgresType type = PostgresType.withOid(oid).orElse(null);
        if (type == null) {
            return oid == 0 ? name : "???";
        }
        String suffix = type.array() ? "[]" : "";
        if (modifier < 0) {
            return modifier == -1 && type.base() == Base.BPCHAR ? "bpchar" + suffix : name;
        }
        String single = type.base().single().sqlName();
        int size = modifier - 4;
        return switch (type.base()) {
            case VARCHAR, BPCHAR -> size > 0 ? single + "(" + size + ")" + suffix : name;
            case NUMERIC ->
                    size >= 0
                            ? single + "(" + (size >> 16) + "," + (size << 21 >> 21) + ")" + suffix
                            : name;
            case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ ->
                    name.replaceFirst(" ", "(" + modifier + ") ");
            case INTERVAL ->
                    single
                            + intervalFields(modifier >> 16)
                            + ((modifier & 0xFFFF) == 0xFFFF ? "" : "(" + (modifier & 0xFFFF) + ")")
                            + suffix;
            default -> name;
        };
    }

    private static String intervalFields(int mask) {
        List<String> all = List.of("year", "month", "day", "hour", "minute", "second");
        int[] bits = {2, 1, 3, 10, 11, 12};
        List<String> fields =
                IntStream.range(0, bits.length)
                        .filter(i -> (mask >> bits[i] & 1) != 0)
                        .mapToObj(all::get)
                        .toList();
        return fields.isEmpty() || fields.equals(all)
                ? ""
                : " " + fields.getFirst() + (fields.size() > 1 ? " to " + fields.getLast() : "");
    }
}
