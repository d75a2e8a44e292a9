package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.BytesPrinter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.sql.parse.Parser;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/// `regclass`, `regtype` or `regnamespace`: an object of the catalog, which compares by its number
/// and prints as its name.
///
/// A value is the number in four bytes, the highest first, and then the name in UTF-8. So printing
/// needs no catalog.
public record ObjectType(Base postgres) implements OwnType {
    public static byte[] value(long oid, String name) {
        byte[] text = name.getBytes(UTF_8);
        return ByteBuffer.allocate(Integer.BYTES + text.length).putInt((int) oid).put(text).array();
    }

    /// The value for a number that no object has.
    public static byte[] unnamed(long oid) {
        return value(oid, oid == 0 ? "-" : Long.toString(oid));
    }

    public static long oid(byte[] bytes, int from) {
        return Integer.toUnsignedLong(ByteBuffer.wrap(bytes).getInt(from));
    }

    public static String name(byte[] bytes, int from, int to) {
        return new String(bytes, from + Integer.BYTES, to - from - Integer.BYTES, UTF_8);
    }

    /// The `regtype` of a type.
    public static byte[] of(DataType type) {
        return value(
                PostgresType.oidOf(type),
                PostgresType.innermost(type).base() instanceof LabelType labels
                        ? Identifiers.quoted(labels.name())
                                + (type.kind() == Kind.ARRAY ? "[]" : "")
                        : PostgresType.of(type).sqlName());
    }

    /// The `regtype` of one of PostgreSQL's own types, in any of its spellings, or else null.
    public static byte @Nullable [] builtIn(String name) {
        for (PostgresType type : PostgresType.all()) {
            if (type.name().equals(name) && type.base() != Base.CHAR && type.base() != Base.ENUM) {
                return value(type.oid(), type.sqlName());
            }
        }
        DataType type = PostgresTypes.named(Parser.type(name), _ -> null);
        return type == null ? null : of(type);
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String spelling() {
        return postgres.single().name();
    }

    @Override
    public byte[] zeroBytes() {
        return unnamed(0);
    }

    @Override
    public BytesPrinter bytesPrinter(ZoneId sessionZone) {
        return (bytes, from, to, out) -> out.append(bytes, Math.min(to, from + Integer.BYTES), to);
    }

    /// Other names need the catalog, which only a cast of a single value consults.
    @Override
    public TextReader reader(FunctionContext context) {
        return (text, from, to, out) -> {
            byte[] value =
                    postgres == Base.REGTYPE
                            ? builtIn(new String(text, from, to - from, UTF_8))
                            : null;
            if (value == null) {
                throw new CoppiceException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "Cast the name "
                                + TextReader.shown(text, from, to)
                                + " to "
                                + spelling()
                                + " by itself");
            }
            out.appendBytes(value, 0, value.length);
        };
    }
}
