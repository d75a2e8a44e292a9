package io.coppice.engine.spi;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.OutputFormat;
import io.coppice.formats.output.ResultWriter;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The other end of one statement: where its data comes from, and where its result goes.
public interface Client {
    /// The statement has begun. Any thread may now watch its progress, or cancel it.
    void started(QueryContext query);

    /// The data of an INSERT. No other statement asks for it.
    InputStream data();

    /// Called once by a statement that has a result, before its first row.
    ResultWriter result(List<Field> fields, FormatSettings settings);

    /// One that nobody watches or cancels, and whose result goes to a stream.
    static Client of(InputStream data, OutputFormat format, OutputStream result) {
        return new Client() {
            @Override
            public void started(QueryContext query) {}

            @Override
            public InputStream data() {
                return data;
            }

            @Override
            public ResultWriter result(List<Field> fields, FormatSettings settings) {
                return format.open(fields, result, settings);
            }
        };
    }

    /// The value of `$number`.
    ///
    /// @param expected the type that its place in the statement calls for, if there is one
    default Literal parameter(int number, @Nullable DataType expected) {
        throw new CoppiceException(
                ErrorCode.UNKNOWN_QUERY_PARAMETER, "There is no parameter $" + number);
    }

    /// Whether `$number` has a type of its own, rather than that of its place.
    default boolean hasType(int number) {
        return true;
    }

    /// Whether a result may hold [ProvidedType]s. If not, it has their text.
    default boolean takesProvidedTypes() {
        return false;
    }

    /// What a PostgreSQL client sees with SHOW, by name. Any other client has none.
    default Map<String, String> variables() {
        return Map.of();
    }

    /// The rows of an INSERT, if the client decodes them itself. It is then not asked for [#data].
    default @Nullable SuppliedRows rows() {
        return null;
    }

    /// The table that came with the statement under a name. It hides any other.
    default @Nullable SentTable table(String name) {
        return null;
    }

    /// Tells the user something that is no error, such as a line of a file that was passed over.
    /// Any thread may call it.
    default void notice(String text) {}

    /// Whether the statement may be someone else's, as a shared dashboard's is. It must then name
    /// no other machine.
    default boolean isConfined() {
        return false;
    }

    /// The token that a server's share of a Distributed insert has in common with earlier attempts,
    /// which failed. Empty for any other client.
    default String retryToken() {
        return "";
    }

    /// Thrown by [#result] or its writer, to end a statement without an error when the client wants
    /// no more rows.
    final class Enough extends RuntimeException {
        public Enough() {
            super(null, null, false, false);
        }
    }
}
