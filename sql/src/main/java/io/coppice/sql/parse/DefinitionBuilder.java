package io.coppice.sql.parse;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Refresh;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/// Builds the statements of `DefinitionStatements.g4`.
record DefinitionBuilder(QueryBuilder queries) {
    private static final Map<String, Long> SECONDS =
            Map.of("SECOND", 1L, "MINUTE", 60L, "HOUR", 3600L, "DAY", 86_400L, "WEEK", 604_800L);
    private static final Map<String, Long> MONTHS = Map.of("MONTH", 1L, "QUARTER", 3L, "YEAR", 12L);

    /// The SYSTEM statements about caches, queues and configuration files that Coppice lacks.
    private static final Pattern SETTLED =
            Pattern.compile(
                    "(DROP|CLEAR)( \\w+)+ CACHE|RELOAD (CONFIG|USERS|FUNCTIONS|EMBEDDED DICTIONARIES|ASYNCHRONOUS METRICS)|FLUSH ASYNC INSERT QUEUE|(FLUSH DISTRIBUTED|WAIT VIEW|START (TTL MERGES|FETCHES|DISTRIBUTED SENDS|REPLICATED SENDS|REPLICATION QUEUES))( .+)?");

    private Statement cloneTable(SqlParser.CloneTableContext clone) {
        TableName source = Lexemes.tableName(clone.source);
        return new Statement.CloneTable(
                StatementBuilder.named(clone.name, clone.TEMPORARY()),
                clone.orReplace() != null || clone.REPLACE() != null,
                clone.ifNotExists() != null,
                source,
                clone.period() == null
                        ? null
                        : Periods.versioned(source, clone.period(), queries.expressions()));
    }

    private static @Nullable String uuid(
            SqlParser.@Nullable IdentifierContext word, TerminalNode value) {
        if (word != null && !word.getText().equalsIgnoreCase("UUID")) {
            throw Lexemes.position(word)
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "Expected UUID, and not " + word.getText() + ".");
        }
        return word == null ? null : Lexemes.text(value);
    }

    Statement build(SqlParser.DefinitionStatementContext context) {
        return switch (context) {
            case SqlParser.ExchangeContext exchange ->
                    new Statement.ExchangeTables(
                            Lexemes.tableName(exchange.tableName(0)),
                            Lexemes.tableName(exchange.tableName(1)));
            case SqlParser.DetachTableContext detach ->
                    new Statement.SetDetached(
                            Lexemes.tableName(detach.tableName()), true, detach.ifExists() != null);
            case SqlParser.AttachTableContext attach ->
                    new Statement.SetDetached(
                            Lexemes.tableName(attach.tableName()),
                            false,
                            attach.ifNotExists() != null);
            case SqlParser.CloneTableContext clone -> cloneTable(clone);
            case SqlParser.UndropTableContext undrop ->
                    new Statement.UndropTable(
                            Lexemes.tableName(undrop.name),
                            uuid(undrop.uuid, undrop.STRING()),
                            undrop.target == null ? null : Lexemes.tableName(undrop.target));
            case SqlParser.PurgeTableContext purge ->
                    new Statement.PurgeTable(
                            Lexemes.tableName(purge.tableName()), uuid(purge.uuid, purge.STRING()));
            case SqlParser.DroppedDatabaseContext dropped ->
                    dropped.PURGE_WORD() == null
                            ? new Statement.UndropDatabase(Lexemes.name(dropped.identifier()))
                            : new Statement.PurgeDatabase(Lexemes.name(dropped.identifier()));
            case SqlParser.CreateIndexContext create ->
                    new Statement.AlterTable(
                            Lexemes.tableName(create.tableName()),
                            List.of(
                                    new Alteration.AddIndex(
                                            new TableSyntax.IndexDefinition(
                                                    Lexemes.name(create.name),
                                                    queries.expressions()
                                                            .build(create.expression()),
                                                    Lexemes.name(create.kind),
                                                    queries.expressions()
                                                            .list(create.expressions()),
                                                    create.INTEGER() == null
                                                            ? 1
                                                            : Lexemes.smallInteger(
                                                                    create.INTEGER()),
                                                    Lexemes.position(create.name)),
                                            create.ifNotExists() != null)));
            case SqlParser.DropIndexOnContext drop ->
                    new Statement.AlterTable(
                            Lexemes.tableName(drop.tableName()),
                            List.of(
                                    new Alteration.DropIndex(
                                            Lexemes.name(drop.identifier()),
                                            drop.ifExists() != null)));
            case SqlParser.CreateDictionaryContext create ->
                    new Statement.CreateDictionary(
                            Lexemes.tableName(create.tableName()),
                            create.orReplace() != null || create.REPLACE() != null,
                            create.ifNotExists() != null,
                            new DictionaryBuilder(queries.expressions()).build(create));
            case SqlParser.CreateFunctionContext create ->
                    new Statement.CreateFunction(
                            Lexemes.name(create.name),
                            create.orReplace() != null,
                            create.ifNotExists() != null,
                            new ExpressionSyntax.Lambda(
                                    create.identifier().size() > 1
                                            ? List.of(Lexemes.name(create.identifier(1)))
                                            : Lexemes.names(create.names()),
                                    queries.expressions().build(create.expression()),
                                    Lexemes.position(create.name)));
            case SqlParser.DropFunctionContext drop ->
                    new Statement.DropFunction(
                            Lexemes.name(drop.identifier()), drop.ifExists() != null);
            case SqlParser.SetProfileContext set ->
                    new Statement.SetProfile(
                            ClusterBuilder.name(set.userName()),
                            set.ALTER() != null,
                            set.orReplace() != null,
                            set.ifNotExists() != null,
                            QueryBuilder.settings(set.settings().setting()));
            case SqlParser.DropProfileContext drop ->
                    new Statement.DropProfile(
                            ClusterBuilder.name(drop.userName()), drop.ifExists() != null);
            case SqlParser.SetDiskContext set ->
                    new Statement.SetDisk(
                            Lexemes.name(set.identifier()),
                            set.ALTER() != null,
                            set.ifNotExists() != null,
                            BackupBuilder.place(set.place()),
                            set.settings() == null
                                    ? List.of()
                                    : QueryBuilder.settings(set.settings().setting()));
            case SqlParser.ClaimDiskContext claim
                    when claim.claim.getText().equalsIgnoreCase("CLAIM") ->
                    new Statement.ClaimDisk(Lexemes.name(claim.name));
            case SqlParser.DropDiskContext drop ->
                    new Statement.DropDisk(
                            Lexemes.name(drop.identifier()), drop.ifExists() != null);
            // A mutation is over when its statement returns.
            case SqlParser.KillMutationContext kill
                    when kill.what.getText().equalsIgnoreCase("MUTATION") ->
                    new Statement.Settled();
            case SqlParser.ShowOthersContext show -> show(show);
            case SqlParser.SystemCommandContext command -> system(command);
            default -> throw unknown(context);
        };
    }

    private static CoppiceException unknown(ParserRuleContext statement) {
        return Lexemes.position(statement)
                .error(
                        ErrorCode.SYNTAX_ERROR,
                        "Syntax error: this form of "
                                + statement.getStart().getText().toUpperCase(Locale.ROOT)
                                + " is not supported.");
    }

    private static String upper(List<SqlParser.IdentifierContext> words) {
        return String.join(" ", Lexemes.names(words)).toUpperCase(Locale.ROOT);
    }

    /// Each is a query on a system table.
    private static Statement show(SqlParser.ShowOthersContext show) {
        String database =
                show.identifier().size() > show.what.size()
                        ? Quoting.string(Lexemes.name(show.identifier().getLast()))
                        : "currentDatabase()";
        String words = upper(show.what);
        String query =
                switch (words) {
                    case "TEMPORARY TABLES" -> "SELECT name FROM system.tables WHERE is_temporary";
                    case "DICTIONARIES" ->
                            "SELECT name FROM system.dictionaries WHERE database = " + database;
                    case "SETTINGS" -> "SELECT name, type, value FROM system.settings WHERE true";
                    case "CHANGED SETTINGS" ->
                            "SELECT name, type, value FROM system.settings WHERE changed";
                    case "ROLES" -> "SELECT name FROM system.roles WHERE true";
                    case "ENABLED ROLES" ->
                            "SELECT name FROM (SELECT role_name AS name FROM system.enabled_roles) WHERE true";
                    case "POLICIES", "ROW POLICIES" ->
                            "SELECT name FROM system.row_policies WHERE true";
                    case "FUNCTIONS" -> "SELECT * FROM system.functions WHERE true";
                    case "ENGINES" -> "SELECT * FROM system.table_engines WHERE true";
                    case "CLUSTERS" ->
                            "SELECT cluster FROM (SELECT DISTINCT cluster, cluster AS name FROM system.clusters) WHERE true";
                    default -> {
                        if (!words.startsWith("SETTING ")) {
                            throw unknown(show);
                        }
                        yield "SELECT value FROM system.settings WHERE name = "
                                + Quoting.string(Lexemes.name(show.what.getLast()));
                    }
                };
        SqlParser.NameFilterContext filter = show.nameFilter();
        return new Statement.Select(
                Parser.query(
                        query
                                + (filter == null
                                        ? ""
                                        : " AND name"
                                                + (filter.NOT() == null ? "" : " NOT")
                                                + (filter.ILIKE() == null ? " LIKE " : " ILIKE ")
                                                + Quoting.string(Lexemes.text(filter.STRING())))
                                + " ORDER BY name"));
    }

    private static Statement system(SqlParser.SystemCommandContext command) {
        if (upper(command.words).matches("(DROP|CLEAR) QUERY CONDITION CACHE")) {
            return new Statement.ForgetFilters();
        }
        if (upper(command.words).matches("(DROP|CLEAR) FILESYSTEM CACHE")) {
            return new Statement.DropDiskCaches();
        }
        if (upper(command.words).matches("(STOP|START) MOVES")) {
            return new Statement.SystemMoves(upper(command.words).startsWith("START"), null);
        }
        if (SETTLED.matcher(upper(command.words)).matches()) {
            return new Statement.Settled();
        }
        if (upper(command.words).equals("RELOAD DICTIONARIES")) {
            return new Statement.ReloadDictionary(null);
        }
        String last = Lexemes.name(command.words.getLast());
        Position at = Lexemes.position(command.words.getLast());
        TableName name =
                command.table == null
                        ? new TableName(null, last, at)
                        : new TableName(last, Lexemes.name(command.table), at);
        return switch (upper(command.words.subList(0, command.words.size() - 1))) {
            case "RELOAD DICTIONARY" -> new Statement.ReloadDictionary(name);
            case "REFRESH VIEW" -> new Statement.RefreshView(name);
            case "STOP MOVES" -> new Statement.SystemMoves(false, name);
            case "START MOVES" -> new Statement.SystemMoves(true, name);
            case "STOP VIEW" -> new Statement.PauseView(name, true);
            case "START VIEW" -> new Statement.PauseView(name, false);
            default -> throw unknown(command);
        };
    }

    List<ExpressionSyntax> deduplication(SqlParser.@Nullable DeduplicationContext clause) {
        return clause == null
                ? List.of()
                : clause.BY() == null
                        ? List.of(
                                new ExpressionSyntax.Star(
                                        List.of(),
                                        List.of(
                                                ExpressionSyntax.StringLiteral.of(
                                                        "", Lexemes.position(clause))),
                                        List.of(),
                                        Lexemes.position(clause)))
                        : new MatcherBuilder(queries.expressions()).choices(clause.columnChoice());
    }

    static Refresh refresh(SqlParser.RefreshContext clause) {
        boolean aligned = clause.AFTER() == null;
        long months = total(clause.length, MONTHS);
        long seconds = total(clause.length, SECONDS);
        boolean hasOffset = clause.offset != null;
        if (months + seconds == 0
                || (aligned && months > 0 && seconds > 0)
                || (hasOffset && (!aligned || total(clause.offset, MONTHS) > 0))) {
            throw Lexemes.position(clause)
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A period is at least a second. That of EVERY is months or shorter units, not both, and only it takes an OFFSET, of weeks or shorter units.");
        }
        return new Refresh(
                aligned,
                months,
                seconds,
                hasOffset ? total(clause.offset, SECONDS) : 0,
                clause.APPEND_WORD() != null);
    }

    private static long total(SqlParser.DurationContext duration, Map<String, Long> units) {
        long total = 0;
        for (int i = 0; i < duration.UNIT().size(); i++) {
            total +=
                    units.getOrDefault(
                                    duration.UNIT(i)
                                            .getText()
                                            .toUpperCase(Locale.ROOT)
                                            .replaceFirst("S$", ""),
                                    0L)
                            * Lexemes.smallInteger(duration.INTEGER(i));
        }
        return total;
    }

    /// The query of a view whose columns are listed with their types. Each takes the query's column
    /// of its name.
    static QuerySyntax typed(QuerySyntax query, SqlParser.@Nullable DefinitionsContext columns) {
        if (columns == null) {
            return query;
        }
        List<ExpressionSyntax> items = new ArrayList<>();
        for (int i = 0; i < columns.type().size(); i++) {
            String name = Lexemes.name(columns.identifier(i));
            Position at = Lexemes.position(columns.identifier(i));
            items.add(
                    new ExpressionSyntax.Aliased(
                            new ExpressionSyntax.Cast(
                                    new ExpressionSyntax.Name(List.of(name), at),
                                    TypeBuilder.build(columns.type(i)),
                                    at),
                            name,
                            at));
        }
        return QuerySyntax.Select.of(
                items,
                new QuerySyntax.From(
                        new QuerySyntax.Source(
                                new Relation.Derived(query, query.position()),
                                null,
                                List.of(),
                                false),
                        List.of()));
    }
}
