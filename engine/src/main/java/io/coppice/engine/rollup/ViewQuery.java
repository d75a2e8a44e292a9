package io.coppice.engine.rollup;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.engine.access.Rights;
import io.coppice.engine.access.User;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.relation.StatementEnvironment;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.spi.FileAccess;
import io.coppice.engine.statement.Services;
import io.coppice.engine.statement.SessionState;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.Right;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Transaction;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// A view's query in one transaction. It has the rights of the view's definer, the view's time zone
/// and default settings, so it means the same whoever asks.
final class ViewQuery implements AutoCloseable {
    private static final int DEEPEST = 32;
    private static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    /// What the binder asks for only if the result depends on more than the tables' present rows.
    private static final Map<String, String> OUTSIDE =
            Map.of(
                    "run", "it has a subquery",
                    "hold", "it has a subquery",
                    "recursion", "it is recursive",
                    "lookup", "it reads a dictionary",
                    "tableFunction", "it reads a table function",
                    "findVersioned", "it reads the past",
                    "findChanges", "it reads the past",
                    "systemFunction", "it depends on the time or on the session");

    /// Changes every field of a date and a time.
    private static final Duration LATER = Duration.parse("P36900DT13H31M31.5S");

    private final StatementContext context;
    private final Environment.StoredView text;
    private final Rights rights;

    /// @param reader the statement that it runs in, if there is one
    ViewQuery(
            TableDefinition view,
            Services services,
            Transaction transaction,
            @Nullable StatementContext reader) {
        text = Declarations.view(view);
        Map<String, String> values =
                new HashMap<>(Map.of("session_timezone", Declarations.zone(view)));
        Literal past = reader == null ? null : reader.environment().pastTime();
        if (past != null) {
            values.put("as_of", Instant.EPOCH.plus(past.longValue(), ChronoUnit.MICROS).toString());
        }
        Settings settings = Settings.DEFAULT.with(text.dialect()).with(values);
        SessionState session =
                new SessionState(
                        User.OWNER,
                        FileAccess.within(services.store().directory().resolve("user_files")),
                        false,
                        settings);
        session.beginBlock(transaction);
        context =
                new StatementContext(
                        services,
                        session,
                        text.database(),
                        settings,
                        null,
                        StatementEnvironment::new);
        rights = context.definerOf(view).rights();
        if (reader != null) {
            context.query().follow(reader.query());
        }
    }

    /// From now on no table is read.
    void onlyDescribe() {
        context.needOnlyColumns();
        context.onlyDescribe();
    }

    QueryContext query() {
        return context.query();
    }

    /// The optimised query, with any subqueries run.
    Query plan() {
        return asDefiner(() ->
                new Binder(context.environment(), text.dialect()).plan(Parser.query(text.query())));
    }

    /// A query that can follow a capture.
    ///
    /// @param capture the database of its tables
    record Incremental(Shape shape, List<String> names, String capture) {}

    /// Throws [NotIncremental] unless the query can follow one capture.
    Incremental incremental() {
        return incremental(context.functionContext());
    }

    /// Whether the stored groups would depend on the clock. The binder makes a constant of `now()`,
    /// so only a second binding shows it.
    boolean readsClock() {
        FunctionContext now = context.functionContext();
        return !incremental(now)
                .shape
                .fingerprint()
                .equals(
                        incremental(
                                        new FunctionContext(
                                                now.sessionZone(),
                                                now.now().plus(LATER),
                                                now.database()))
                                .shape
                                .fingerprint());
    }

    private Incremental incremental(FunctionContext functions) {
        List<String> obstacles = new ArrayList<>();
        Set<Dialect> dialects = new HashSet<>(Set.of(text.dialect()));
        Environment watched =
                watched(
                        answer -> {
                            if (answer instanceof Environment.StoredView inner) {
                                dialects.add(inner.dialect());
                            }
                            return answer instanceof FunctionContext ? functions : answer;
                        },
                        obstacles);
        Query query;
        try {
            query =
                    asDefiner(() ->
                            new Binder(watched, text.dialect()).bind(Parser.query(text.query())));
        } catch (CoppiceException failure) {
            throw obstacles.isEmpty() ? failure : new NotIncremental(obstacles.getFirst());
        }
        if (!obstacles.isEmpty()) {
            throw new NotIncremental(obstacles.getFirst());
        }
        Shape shape =
                new Shape(query.plan(), dialects.stream().anyMatch(Dialect::isStandard), functions);
        Set<String> captures = new HashSet<>();
        for (Shape.Input input : shape.inputs()) {
            TableDefinition table = input.table().definition();
            if (!Rollups.isCaptured(table, context)) {
                throw new NotIncremental(
                        "it reads " + table.qualifiedName() + ", which is no captured table");
            }
            captures.add(table.database());
        }
        if (captures.size() > 1) {
            throw new NotIncremental("it reads the tables of two captures");
        }
        String capture = captures.iterator().next();
        if (!rights.allows(Right.ADMIN, capture)) {
            // Its work would hold up the capture, and so everyone who reads that.
            throw new NotIncremental("its definer lacks the right ADMIN on " + capture);
        }
        return new Incremental(shape, query.names(), capture);
    }

    /// The captures of which the query reads anything, also through views, as far as it binds. It
    /// reads no rows.
    Set<String> captures() {
        onlyDescribe();
        Set<String> found = new TreeSet<>();
        Environment real = context.environment();
        Environment watched =
                proxy((_, method, arguments) -> {
                    if (method.getName().startsWith("find")
                            && arguments[0] instanceof String database
                            && Rollups.position(
                                            database,
                                            context.services(),
                                            context.transaction().snapshot())
                                    != null) {
                        found.add(database);
                    }
                    return invoke(method, real, arguments);
                });
        try {
            Query _ =
                    asDefiner(() ->
                            new Binder(watched, text.dialect()).bind(Parser.query(text.query())));
        } catch (CoppiceException _) {
            // The caller binds the query as it was typed, and so gives the error its true place.
        }
        return found;
    }

    /// The environment with its answers changed. It stops at what [#OUTSIDE] lists.
    private Environment watched(UnaryOperator<@Nullable Object> change, List<String> obstacles) {
        return proxy((_, method, arguments) -> {
            String obstacle = OUTSIDE.get(method.getName());
            if (obstacle != null) {
                obstacles.add(obstacle);
                throw new CoppiceException(ErrorCode.NOT_IMPLEMENTED, obstacle);
            }
            return change.apply(invoke(method, context.environment(), arguments));
        });
    }

    private static Environment proxy(InvocationHandler handler) {
        return (Environment)
                Proxy.newProxyInstance(
                        Environment.class.getClassLoader(),
                        new Class<?>[] {Environment.class},
                        handler);
    }

    private static @Nullable Object invoke(Method method, Environment target, Object[] arguments)
            throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException failure) {
            throw requireNonNull(failure.getCause());
        }
    }

    private <T> T asDefiner(Supplier<T> work) {
        int depth = DEPTH.orElse(0);
        if (depth == DEEPEST) {
            throw new CoppiceException(
                    ErrorCode.TOO_DEEP_SUBQUERIES,
                    "A materialized view reads itself, or lies under more than "
                            + DEEPEST
                            + " others");
        }
        return ScopedValue.where(DEPTH, depth + 1).call(() -> context.with(rights, work));
    }

    @Override
    public void close() {
        context.close();
    }
}
