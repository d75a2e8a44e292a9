package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.ProvidedType;
import io.coppice.core.type.ValueParser;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.sql.dialect.Dialect;
import java.time.ZoneId;

/// A type of PostgreSQL that none of the engine's stands for. Its spelling is read by
/// [PostgresTypes].
public interface OwnType extends ProvidedType {
    /// Starts the identity of each of the dialect's functions.
    String PREFIX = Dialect.STANDARD + ".";

    Base postgres();

    /// A new reader of PostgreSQL's text for its values.
    TextReader reader(FunctionContext context);

    /// PostgreSQL's `typmod`.
    default int modifier() {
        return -1;
    }

    @Override
    default String dialect() {
        return Dialect.STANDARD;
    }

    @Override
    default ValueParser parser(ZoneId sessionZone, boolean rounds) {
        TextReader reader = reader(FunctionContext.inZone(sessionZone));
        return (text, from, to, out) -> {
            try {
                reader.read(text, from, to, out);
                return true;
            } catch (CoppiceException _) {
                return false;
            }
        };
    }
}
