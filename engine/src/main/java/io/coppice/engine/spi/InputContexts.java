package io.coppice.engine.spi;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.input.InputContext;
import io.coppice.formats.input.Rejections;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.parse.Parser;
import java.nio.file.Path;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/// Gives the formats what they need from a statement.
public final class InputContexts {
    private static final Pattern TICKS = Pattern.compile("\\d{12,13}|\\d{15,19}");

    private InputContexts() {}

    /// For the data of an INSERT, whose Values may hold expressions.
    public static InputContext forInsert(PlanningContext context, Supplier<Binder> binder) {
        Object binding = new Object();
        return of(
                context,
                (sql, type) -> {
                    if (type.kind() == Kind.DATE_TIME64
                            && TICKS.matcher(sql).matches()
                            && sql.length() - type.scale() >= 9
                            && sql.length() - type.scale() <= 10) {
                        // The reader of text knows what to make of a number that is too large for
                        // seconds.
                        return Literal.of(sql);
                    }
                    synchronized (binding) {
                        return binder.get().constant(Parser.expression(sql), type);
                    }
                });
    }

    public static InputContext forFile(PlanningContext context) {
        return of(
                context,
                (sql, _) -> {
                    throw new CoppiceException(
                            ErrorCode.SUPPORT_IS_DISABLED,
                            "A file may hold literals, but no expression such as " + sql);
                });
    }

    private static InputContext of(
            PlanningContext context, BiFunction<String, DataType, Literal> constants) {
        return new InputContext(
                context.settings().formats(),
                constants,
                InputContexts::type,
                context.query().memory(),
                rejections(context),
                context::notice);
    }

    /// The type that a header or a block names.
    public static DataType type(String name) {
        return TypeResolver.resolve(Parser.type(name), TypeResolver.Usage.CLICKHOUSE_TABLE);
    }

    private static Rejections rejections(PlanningContext context) {
        FormatSettings settings = context.settings().formats();
        boolean recorded = !settings.errorsFile().isEmpty();
        boolean mayRecord = context.files().reachesAnywhere() || context.files().isUpload();
        if (recorded && (!mayRecord || context.settings().readOnly())) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "input_format_record_errors_file_path writes a file, which a server or a read-only session does not allow. Use coppice import or coppice local");
        }
        return new Rejections(
                settings.allowedErrors(), recorded ? Path.of(settings.errorsFile()) : null);
    }
}
