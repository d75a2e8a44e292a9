package io.coppice.engine.ddl;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.lookup.KeyedRows;
import io.coppice.engine.relation.Dictionaries;
import io.coppice.engine.spi.DictionarySource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.DictionarySyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// CREATE DICTIONARY and SYSTEM RELOAD DICTIONARY. A dictionary is stored as a view, with the query
/// of its source.
final class DictionaryStatements {
    /// These differ only in how ClickHouse holds the rows.
    private static final Pattern LAYOUTS =
            Pattern.compile(
                    "FLAT|(COMPLEX_KEY_)?(HASHED|SPARSE_HASHED|HASHED_ARRAY|CACHE|SSD_CACHE|DIRECT)");

    /// The options that say how to reach this server, or only make a reload cheaper. They are not
    /// kept.
    private static final Set<String> UNNEEDED =
            Set.of(
                    "HOST",
                    "PORT",
                    "USER",
                    "PASSWORD",
                    "SECURE",
                    "INVALIDATE_QUERY",
                    "UPDATE_FIELD",
                    "UPDATE_LAG");

    private static final Set<String> OF_RELOADS =
            Set.of("INVALIDATE_QUERY", "UPDATE_FIELD", "UPDATE_LAG");

    private DictionaryStatements() {}

    static void create(Statement.CreateDictionary create, StatementContext context) {
        if (Creation.isSettled(create.name(), create.orReplace(), create.ifNotExists(), context)) {
            return;
        }
        TableVersion old = Creation.existing(create.name(), context);
        if (old != null) {
            DictionarySyntax _ = Dictionaries.syntax(old.definition());
        }
        DictionarySyntax given = create.definition();
        if (!LAYOUTS.matcher(given.layout()).matches()) {
            throw refusal(
                    "The layout "
                            + given.layout()
                            + " is not supported. There are FLAT, HASHED, CACHE and DIRECT, with their variants");
        }
        Optional<DictionarySource> external =
                context.services().extensions().dictionarySource(given.source());
        external.ifPresent(_ -> context.rights().requireAdmin());
        String source = external.isPresent() ? "source" : source(given, context);
        SequencedMap<String, String> options = new LinkedHashMap<>(given.options());
        options.keySet().removeAll(external.isPresent() ? OF_RELOADS : UNNEEDED);
        String database = context.catalog().database(context.catalog().databaseFor(create.name()));
        // Without the name of its own database, it can move with that.
        options.remove("DB", external.isPresent() ? null : database);
        DictionarySyntax kept =
                new DictionarySyntax(
                        given.attributes(),
                        given.key(),
                        given.source(),
                        external.map(other -> other.kept(options)).orElse(options),
                        given.layout(),
                        given.lifetime(),
                        given.comment());
        String query =
                "SELECT "
                        + Dictionaries.fields(kept).stream()
                                .map(field -> Quoting.backticked(field.name()))
                                .collect(Collectors.joining(", "))
                        + " FROM "
                        + (source.isEmpty() ? table(options) : source)
                        + (options.containsKey("WHERE") && external.isEmpty()
                                ? " WHERE " + SqlText.of(Parser.expression(options.get("WHERE")))
                                : "");
        String distinct =
                query
                        + " LIMIT 1 BY "
                        + kept.key().stream()
                                .map(Quoting::backticked)
                                .collect(Collectors.joining(", "));
        new Dictionaries(context)
                .check(
                        Creation.stage(
                                create.name(),
                                TableSchema.NONE,
                                Declarations.withDefiner(
                                        Declarations.ofDictionary(
                                                kept,
                                                new Environment.StoredView(
                                                        database,
                                                        SqlText.of(Parser.query(distinct)))),
                                        context.rights()),
                                context));
        context.writes().commitCreation(create.ifNotExists());
    }

    /// What FROM reads, or empty for a table of this server.
    private static String source(DictionarySyntax dictionary, StatementContext context) {
        Map<String, String> options = dictionary.options();
        return switch (dictionary.source()) {
            case "CLICKHOUSE" -> {
                checkOptions(dictionary, "TABLE|DB|QUERY|WHERE|" + String.join("|", UNNEEDED));
                if (!options.getOrDefault("HOST", "localhost")
                                .matches("localhost|127\\.0\\.0\\.1|::1")
                        || !options.getOrDefault("PORT", "9000").matches("9000|9440")) {
                    throw refusal(
                            "A CLICKHOUSE source reads this server, so leave HOST and PORT out. To read another, use a Distributed table");
                }
                if (options.containsKey("QUERY") == options.containsKey("TABLE")) {
                    throw refusal("A CLICKHOUSE source needs either TABLE or QUERY");
                }
                yield options.containsKey("QUERY")
                        ? "(" + SqlText.of(Parser.query(options.get("QUERY"))) + ")"
                        : "";
            }
            case "FILE" -> {
                context.rights().requireAdmin();
                checkOptions(dictionary, "PATH|FORMAT");
                if (options.size() < 2) {
                    throw refusal("A FILE source needs PATH and FORMAT");
                }
                yield Stream.of(
                                requireNonNull(options.get("PATH")),
                                requireNonNull(options.get("FORMAT")),
                                Dictionaries.fields(dictionary).stream()
                                        .map(field ->
                                                Quoting.backticked(field.name())
                                                        + " "
                                                        + field.type())
                                        .collect(Collectors.joining(", ")))
                        .map(Quoting::string)
                        .collect(Collectors.joining(", ", "file(", ")"));
            }
            default ->
                    throw refusal(
                            "The source "
                                    + dictionary.source()
                                    + " is not supported. There are CLICKHOUSE, FILE and, in the coppice command, POSTGRESQL");
        };
    }

    private static String table(Map<String, String> options) {
        return new TableName(
                        options.getOrDefault("DB", "").isEmpty() ? null : options.get("DB"),
                        requireNonNull(options.get("TABLE")),
                        Position.START)
                .toString();
    }

    private static void checkOptions(DictionarySyntax dictionary, String known) {
        for (String option : dictionary.options().keySet()) {
            if (!option.matches(known)) {
                throw refusal("A " + dictionary.source() + " source takes no " + option);
            }
        }
    }

    private static CoppiceException refusal(String message) {
        return new CoppiceException(ErrorCode.NOT_IMPLEMENTED, message);
    }

    /// Without a name it loads again all that are loaded.
    static void reload(Statement.ReloadDictionary reload, StatementContext context) {
        List<TableVersion> chosen =
                reload.name() != null
                        ? List.of(context.catalog().tableOrView(reload.name()))
                        : context.catalog().tables().stream()
                                .filter(table ->
                                        context.services()
                                                .dictionaries()
                                                .find(table.id())
                                                .isPresent())
                                .toList();
        for (TableVersion dictionary : chosen) {
            DictionarySyntax _ = Dictionaries.syntax(dictionary.definition());
            KeyedRows _ = new Dictionaries(context).load(dictionary.definition());
        }
    }
}
