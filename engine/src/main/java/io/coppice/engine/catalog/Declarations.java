package io.coppice.engine.catalog;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.engine.access.Rights;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.DictionarySyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Refresh;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What the engine keeps in a table's properties. This is a stored format.
///
/// | key | in | value |
/// |---|---|---|
/// | `version` | both | `1` |
/// | `create` | a table | its canonical CREATE TABLE, under the name `t`, so that a rename leaves it alone |
/// | `replicated` | a replicated table | empty |
/// | `retention` | a table that keeps its history | for how many seconds |
/// | `query` | a view | its canonical SELECT |
/// | `feed` | a materialized view | its canonical SELECT |
/// | `database` | both kinds of view | the database of the names in that query that give none |
/// | `dialect` | both kinds of view | the dialect of that query, unless it is ClickHouse's |
/// | `source_database`, `source` | a materialized view | the table that feeds it |
/// | `definer` | a view | the user whose rights it has. Without one, a plain view has its reader's, and a materialized view all |
/// | `target_database`, `target` | a materialized view with TO | the table that it fills; one without has `create` |
/// | `refresh` | a refreshable view, whose source is empty | its canonical REFRESH clause |
/// | `refreshed`, `paused` | a refreshable view | the second, since 1970, from which its next run is counted; empty while it is stopped |
/// | `rollup` | a materialized view that equals its query. It has `query`, and stores rows as well | the time zone of that query |
/// | `capture` | such a view, if it follows a capture | that capture |
/// | `reason`, `filled` | such a view, if it has `refresh` | why it follows no capture; when its rows were computed, unless it has none |
/// | `dictionary` | a dictionary, which has the `query` of its source | its canonical CREATE DICTIONARY, under the name `t` |
/// | `create_documents`, `query_documents`, `feed_documents` | where that text casts to ClickHouse's `JSON` | empty; without it, the word means `json`, as it did in the first release |
/// | `comment` | a view | its comment |
/// | `columns` | a materialized view with TO | the target's columns that its query fills, each a quoted string on a line; without it, `*` shows all |
/// | `policies` | a dropped table | the row policies that it had, each a quoted string on a line |
/// | `detached` | whatever DETACH has hidden | empty |
///
/// Types, keys and indexes act through the table's schema. `create` is read for the defaults, the
/// rules of the columns, and to show the table. [StoredExpressions] tells of the dialects in it.
public final class Declarations {
    private static final String VERSION = "version";
    private static final String CURRENT_VERSION = "1";
    private static final String CREATE = "create";
    private static final String QUERY = "query";
    private static final String DATABASE = "database";

    private static final String DIALECT = "dialect";
    private static final String FEED = "feed";
    private static final String SOURCE = "source";
    private static final String TARGET = "target";
    private static final String ITS_DATABASE = "_database";

    /// Every insert needs its table's syntax, and parsing that would cost more than a row does.
    private static final int MOST_PARSED = 1024;

    private static final Map<String, io.coppice.sql.syntax.TableSyntax> PARSED =
            new ConcurrentHashMap<>();

    private static final String DEFINER = "definer";

    private static final String POLICIES = "policies";
    private static final String DETACHED = "detached";
    private static final String DICTIONARY = "dictionary";
    private static final String REFRESH = "refresh";
    private static final String REFRESHED = "refreshed";
    private static final String PAUSED = "paused";
    private static final String COMMENT = "comment";
    private static final String COLUMNS = "columns";
    private static final String ROLLUP = "rollup";
    private static final String CAPTURE = "capture";
    private static final String REASON = "reason";
    private static final String FILLED = "filled";

    /// A string, or the end of a cast to a type with the word JSON.
    private static final Pattern JSON_CAST =
            Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|(\\bAS (?:\\w+\\((?:\\w+, )*)*)JSON\\)");

    private static final String HAS_DOCUMENTS = "_documents";

    private Declarations() {}

    /// Marks a text that casts to ClickHouse's JSON.
    private static Map<String, String> marked(Map<String, String> properties, String key) {
        String text = requireNonNull(properties.get(key));
        Map<String, String> all = new HashMap<>(properties);
        if (!asFirstMeant(text).equals(text)) {
            all.put(key + HAS_DOCUMENTS, "");
        }
        return all;
    }

    /// A text in which JSON, in any letter case, is `json`.
    private static String asFirstMeant(String text) {
        return !text.contains("JSON)")
                ? text
                : JSON_CAST
                        .matcher(text)
                        .replaceAll(found -> found.group(1) == null ? "$0" : "$1json)");
    }

    private static TableDefinition with(TableDefinition table, String key, @Nullable String value) {
        Map<String, String> properties = new HashMap<>(table.properties());
        properties.compute(key, (_, _) -> value);
        return table.withProperties(properties);
    }

    /// Empty if it has none.
    public static String comment(TableDefinition table) {
        DictionarySyntax dictionary = dictionary(table);
        String declared =
                dictionary != null
                        ? dictionary.comment()
                        : isView(table) ? null : syntax(table).comment();
        return table.properties().getOrDefault(COMMENT, Objects.requireNonNullElse(declared, ""));
    }

    public static TableDefinition commented(TableDefinition view, String text) {
        return with(view, COMMENT, text);
    }

    public static Map<String, String> withFilled(Map<String, String> others, List<Column> columns) {
        Map<String, String> properties = new HashMap<>(others);
        properties.put(
                COLUMNS,
                columns.stream()
                        .map(column -> Quoting.string(column.name()))
                        .collect(Collectors.joining("\n")));
        return properties;
    }

    /// Whether a table's column of this name is part of `*` when it is read through a view with TO.
    public static boolean shows(TableDefinition view, String column) {
        String filled = view.properties().get(COLUMNS);
        return filled == null || filled.lines().anyMatch(Quoting.string(column)::equals);
    }

    public static List<String> policies(TableDefinition dropped) {
        return dropped.properties().getOrDefault(POLICIES, "").lines().toList();
    }

    public static TableDefinition withPolicies(TableDefinition dropped, List<String> names) {
        return with(dropped, POLICIES, names.isEmpty() ? null : String.join("\n", names));
    }

    public static boolean isDetached(TableDefinition table) {
        return table.properties().containsKey(DETACHED);
    }

    public static TableDefinition detached(TableDefinition table, boolean wanted) {
        return with(table, DETACHED, wanted ? "" : null);
    }

    public static Map<String, String> ofDictionary(
            DictionarySyntax syntax, Environment.StoredView source) {
        Map<String, String> properties = new HashMap<>(ofView(source, null));
        properties.put(
                DICTIONARY, syntax.createStatement(new TableName(null, "t", Position.START)));
        return properties;
    }

    public static @Nullable DictionarySyntax dictionary(TableDefinition table) {
        String create = table.properties().get(DICTIONARY);
        return create == null
                ? null
                : ((Statement.CreateDictionary) Parser.command(create).statement()).definition();
    }

    /// When a materialized view runs, unless inserts feed it.
    public static @Nullable Refresh refresh(TableDefinition view) {
        String clause = view.properties().get(REFRESH);
        return clause == null ? null : Parser.refresh(clause);
    }

    public static Map<String, String> withRefresh(
            Map<String, String> others, Refresh refresh, Instant since) {
        Map<String, String> properties = new HashMap<>(others);
        properties.putAll(
                Map.of(
                        REFRESH,
                        refresh.toString(),
                        REFRESHED,
                        Long.toString(since.getEpochSecond())));
        return properties;
    }

    /// When a refreshable view last ran, or else was created.
    public static Instant refreshed(TableDefinition view) {
        return Instant.ofEpochSecond(Long.parseLong(property(view, REFRESHED)));
    }

    public static Map<String, String> ofRollup(
            Environment.StoredView query, @Nullable String comment, ZoneId zone) {
        return plus(ofView(query, comment), ROLLUP, zone.getId());
    }

    private static Map<String, String> plus(Map<String, String> others, String key, String value) {
        Map<String, String> properties = new HashMap<>(others);
        properties.put(key, value);
        return properties;
    }

    /// Whether it is a materialized view that equals its query.
    public static boolean isRollup(TableDefinition table) {
        return table.properties().containsKey(ROLLUP);
    }

    public static String zone(TableDefinition rollup) {
        return property(rollup, ROLLUP);
    }

    public static Map<String, String> following(Map<String, String> rollup, String capture) {
        return plus(rollup, CAPTURE, capture);
    }

    public static @Nullable String followedCapture(TableDefinition table) {
        return table.properties().get(CAPTURE);
    }

    public static Map<String, String> scheduled(Map<String, String> rollup, String reason) {
        return plus(rollup, REASON, reason);
    }

    /// Why a rollup follows no capture. Empty if it does.
    public static String scheduleReason(TableDefinition rollup) {
        return rollup.properties().getOrDefault(REASON, "");
    }

    /// When the rows of a scheduled rollup were computed, unless it has none.
    public static @Nullable Instant filled(TableDefinition rollup) {
        String time = rollup.properties().get(FILLED);
        return time == null ? null : Instant.parse(time);
    }

    /// The view with rows of a time, from which its next refresh is counted, or with none.
    public static TableDefinition filled(TableDefinition rollup, @Nullable Instant time) {
        return time == null
                ? with(rollup, FILLED, null)
                : with(
                        with(rollup, FILLED, time.toString()),
                        REFRESHED,
                        Long.toString(time.getEpochSecond()));
    }

    public static boolean isPaused(TableDefinition view) {
        return view.properties().containsKey(PAUSED);
    }

    public static TableDefinition paused(TableDefinition view, boolean wanted) {
        return with(view, PAUSED, wanted ? "" : null);
    }

    /// The user with whose rights a view runs. An administrator's materialized view has none, and
    /// may do anything. A plain view without one has its reader's rights.
    public static @Nullable String definer(TableDefinition view) {
        return view.properties().get(DEFINER);
    }

    public static Map<String, String> withDefiner(Map<String, String> properties, Rights creator) {
        Map<String, String> all = new HashMap<>(properties);
        all.remove(DEFINER);
        if (!creator.isAdmin()) {
            all.put(DEFINER, creator.user());
        }
        return all;
    }

    /// The properties of a plain view with SQL SECURITY DEFINER.
    public static Map<String, String> withDefiner(Map<String, String> properties, String definer) {
        Map<String, String> all = new HashMap<>(properties);
        all.put(DEFINER, definer);
        return all;
    }

    public static Map<String, String> ofTable(io.coppice.sql.syntax.TableSyntax syntax) {
        String create = SqlText.createTable(new TableName(null, "t", Position.START), syntax);
        // What is stored must parse again, or the table could never be written to.
        Command _ = Parser.command(create);
        Duration retention = TableSettings.retention(syntax);
        if (!retention.isZero()) {
            return marked(
                    Map.of(
                            VERSION,
                            CURRENT_VERSION,
                            CREATE,
                            create,
                            TableDefinition.RETENTION,
                            Long.toString(retention.toSeconds())),
                    CREATE);
        }
        return marked(
                ReplicaName.isIn(syntax)
                        ? Map.of(
                                VERSION,
                                CURRENT_VERSION,
                                CREATE,
                                create,
                                TableDefinition.REPLICATED,
                                "")
                        : Map.of(VERSION, CURRENT_VERSION, CREATE, create),
                CREATE);
    }

    public static Map<String, String> ofView(
            Environment.StoredView view, @Nullable String comment) {
        Map<String, String> properties = new HashMap<>(ofQuery(QUERY, view));
        if (comment != null) {
            properties.put(COMMENT, comment);
        }
        return properties;
    }

    private static Map<String, String> ofQuery(String key, Environment.StoredView view) {
        Map<String, String> properties =
                new HashMap<>(
                        Map.of(
                                VERSION,
                                CURRENT_VERSION,
                                key,
                                view.query(),
                                DATABASE,
                                view.database()));
        if (!view.dialect().equals(Dialect.STORED)) {
            properties.put(DIALECT, view.dialect().name());
        }
        return marked(properties, key);
    }

    private static Environment.StoredView query(String key, TableDefinition view) {
        String dialect = view.properties().get(DIALECT);
        return new Environment.StoredView(
                property(view, DATABASE),
                property(view, key),
                dialect == null ? Dialect.STORED : Dialect.named(dialect));
    }

    /// A table's properties with another definition.
    public static Map<String, String> redefined(
            TableDefinition table, io.coppice.sql.syntax.TableSyntax syntax) {
        Map<String, String> properties = new HashMap<>(table.properties());
        properties.remove(TableDefinition.REPLICATED);
        properties.remove(TableDefinition.RETENTION);
        properties.putAll(ofTable(syntax));
        return properties;
    }

    public static Map<String, String> withFeed(Map<String, String> others, Feed feed) {
        Map<String, String> properties = new HashMap<>(others);
        properties.remove(DIALECT);
        properties.putAll(ofQuery(FEED, feed.query()));
        properties.putAll(
                Map.of(
                        SOURCE,
                        feed.source().name(),
                        SOURCE + ITS_DATABASE,
                        feed.source().databaseOr("")));
        if (feed.target() != null) {
            properties.putAll(
                    Map.of(
                            TARGET,
                            feed.target().name(),
                            TARGET + ITS_DATABASE,
                            feed.target().databaseOr("")));
        }
        return properties;
    }

    public static @Nullable Feed feed(TableDefinition view) {
        Function<String, TableName> name =
                key ->
                        new TableName(
                                property(view, key + ITS_DATABASE),
                                property(view, key),
                                Position.START);
        return !view.properties().containsKey(FEED)
                ? null
                : new Feed(
                        query(FEED, view),
                        name.apply(SOURCE),
                        view.properties().containsKey(TARGET) ? name.apply(TARGET) : null);
    }

    public static boolean isFedBy(TableDefinition view, TableDefinition source) {
        return source.name().equals(view.properties().get(SOURCE))
                && source.database().equals(view.properties().get(SOURCE + ITS_DATABASE))
                && !isDetached(view);
    }

    /// The table or view in another database. What it named in its old one, it names there.
    public static TableDefinition moved(TableDefinition table, String database) {
        Feed feed = feed(table);
        Map<String, String> properties =
                new HashMap<>(
                        feed == null
                                ? table.properties()
                                : withFeed(
                                        table.properties(),
                                        feed.moved(table.database(), database)));
        properties.replace(DATABASE, table.database(), database);
        properties.replace(CAPTURE, table.database(), database);
        if (TableEngines.isComputed(engine(table))) {
            properties.putAll(
                    ofTable(TableEngines.moved(syntax(table), table.database(), database)));
        }
        return new TableDefinition(table.id(), database, table.name(), table.schema(), properties);
    }

    /// Whether it holds no rows of its own.
    public static boolean isView(TableDefinition table) {
        return table.properties().containsKey(QUERY) || table.properties().containsKey(TARGET);
    }

    public static Environment.StoredView view(TableDefinition view) {
        Feed feed = feed(view);
        return feed == null
                ? query(QUERY, view)
                : new Environment.StoredView(
                        property(view, DATABASE), "SELECT * FROM " + feed.target());
    }

    /// A rollup stores rows, and declares nothing about them.
    public static io.coppice.sql.syntax.TableSyntax syntax(TableDefinition table) {
        if (isRollup(table)) {
            return new io.coppice.sql.syntax.TableSyntax(
                    List.of(), List.of(), null, null, null, null, null, List.of(), List.of(),
                    List.of(), null);
        }
        if (PARSED.size() > MOST_PARSED) {
            PARSED.clear();
        }
        return PARSED.computeIfAbsent(
                property(table, CREATE),
                create ->
                        ((Statement.CreateTable) Parser.command(create).statement()).definition());
    }

    public static String engine(TableDefinition table) {
        if (table.properties().containsKey(FEED) || isRollup(table)) {
            return "MaterializedView";
        }
        if (isView(table)) {
            return table.properties().containsKey(DICTIONARY) ? "Dictionary" : "View";
        }
        var engine = syntax(table).engine();
        return engine == null ? TableEngines.MERGE_TREE : engine.name();
    }

    /// Whether a table, or a materialized view with an engine of its own, stores what is inserted.
    public static boolean keepsRows(TableDefinition table) {
        return keepsRows(syntax(table));
    }

    static boolean keepsRows(io.coppice.sql.syntax.TableSyntax syntax) {
        var engine = syntax.engine();
        return engine == null
                || !(engine.name().equals(TableEngines.NULL)
                        || TableEngines.isComputed(engine.name()));
    }

    /// The statement that creates it again, in canonical text.
    public static String createStatement(TableDefinition table) {
        return createStatement(table, Dialect.STORED, syntax -> syntax);
    }

    /// The statement that creates it again in the dialect of this session, as SHOW CREATE gives it.
    public static String createStatement(TableDefinition table, Environment session) {
        Dialect reader = session.dialect();
        StoredExpressions shown = StoredExpressions.showing(table.schema().columns(), session);
        return reader.spelled(createStatement(table, reader, shown::restated));
    }

    private static String createStatement(
            TableDefinition table,
            Dialect reader,
            UnaryOperator<io.coppice.sql.syntax.TableSyntax> restate) {
        TableName name = new TableName(table.database(), table.name(), Position.START);
        DictionarySyntax dictionary = dictionary(table);
        if (dictionary != null) {
            return dictionary.createStatement(name);
        }
        Feed feed = feed(table);
        if (feed != null) {
            return "CREATE MATERIALIZED VIEW "
                    + name
                    + (table.properties().containsKey(REFRESH) ? "\n" + refresh(table) : "")
                    + (feed.target() == null
                            ? SqlText.of(restate.apply(syntax(table)))
                            : " TO " + feed.target())
                    + asQuery(feed.query(), reader);
        }
        if (isRollup(table)) {
            return "CREATE MATERIALIZED VIEW "
                    + name
                    + (table.properties().containsKey(REFRESH) ? "\n" + refresh(table) : "")
                    + security(table)
                    + asQuery(view(table), reader);
        }
        return isView(table)
                ? "CREATE VIEW " + name + security(table) + asQuery(view(table), reader)
                : SqlText.createTable(name, restate.apply(syntax(table)));
    }

    private static String security(TableDefinition view) {
        String definer = definer(view);
        return definer == null
                ? ""
                : "\nDEFINER = " + Quoting.name(definer) + " SQL SECURITY DEFINER";
    }

    private static String asQuery(Environment.StoredView view, Dialect reader) {
        boolean plain = view.dialect().equals(Dialect.STORED) && reader.equals(Dialect.STORED);
        return (plain ? "" : "\nDIALECT " + view.dialect().name()) + "\nAS " + view.query();
    }

    private static String property(TableDefinition table, String key) {
        String version = table.properties().get(VERSION);
        String value = table.properties().get(key);
        if (!CURRENT_VERSION.equals(version) || value == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT_VERSION,
                    "The definition of "
                            + table.qualifiedName()
                            + " has version "
                            + version
                            + ", and this Coppice reads version "
                            + CURRENT_VERSION
                            + ". Use the release that created it");
        }
        return List.of(CREATE, QUERY, FEED).contains(key)
                        && !table.properties().containsKey(key + HAS_DOCUMENTS)
                ? asFirstMeant(value)
                : value;
    }
}
