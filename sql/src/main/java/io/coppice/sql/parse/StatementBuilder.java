package io.coppice.sql.parse;

import static io.coppice.sql.parse.Lexemes.name;
import static io.coppice.sql.parse.Lexemes.tableName;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.ViewSecurity;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.antlr.v4.runtime.tree.Trees;
import org.jspecify.annotations.Nullable;

/// Builds the syntax of one statement, and gathers the settings that hold while it runs.
public final class StatementBuilder {
    private final QueryBuilder queries;
    private final ExpressionBuilder expressions;
    private final TableBuilder tables;
    private final AlterationBuilder alterations;
    private final List<Setting> settings = new ArrayList<>();

    private final boolean standard;

    private StatementBuilder(Dialect dialect) {
        standard = dialect.isStandard();
        queries = new QueryBuilder(dialect);
        expressions = queries.expressions();
        tables = new TableBuilder(queries);
        alterations = new AlterationBuilder(queries, tables);
    }

    public static Command build(
            SqlParser.QueryContext query,
            SqlParser.@Nullable SettingsContext settings,
            Dialect dialect) {
        StatementBuilder builder = new StatementBuilder(dialect);
        Statement statement = new Statement.Select(builder.outermost(query));
        builder.addSettings(settings);
        return new Command(statement, builder.settings, null);
    }

    static Command build(SqlParser.SingleCommandContext context, Dialect dialect) {
        StatementBuilder builder = new StatementBuilder(dialect);
        Statement statement = builder.statement(context.statement());
        builder.addSettings(context.settings());
        String format = context.format() == null ? null : format(context.format());
        return new Command(statement, builder.settings, format);
    }

    private Statement statement(SqlParser.StatementContext context) {
        return switch (context) {
            case SqlParser.SelectStatementContext select ->
                    new Statement.Select(outermost(select.query()));
            case SqlParser.CreateTableContext create -> createTable(create);
            case SqlParser.DefinitionContext definition ->
                    new DefinitionBuilder(queries).build(definition.definitionStatement());
            case SqlParser.CreateDatabaseContext create ->
                    new Statement.CreateDatabase(
                            name(create.identifier()),
                            create.ifNotExists() != null,
                            create.engine() == null ? null : tables.engine(create.engine()),
                            create.settings() == null
                                    ? List.of()
                                    : QueryBuilder.settings(create.settings().setting()));
            case SqlParser.CreateMaterializedViewContext create ->
                    new Statement.CreateMaterializedView(
                            tableName(create.name),
                            create.ifNotExists() != null,
                            create.target == null ? null : tableName(create.target),
                            tables.build(create.tableElements(), create.tableClause()),
                            create.POPULATE() != null
                                    || (create.refresh() != null
                                            && create.EMPTY_WORD() == null
                                            && !saysNoData(create.withData())),
                            create.EMPTY_WORD() != null || saysNoData(create.withData()),
                            dialect(create.viewDialect()),
                            QueryBuilder.renamed(queries.query(create.query()), create.names()),
                            create.refresh() == null
                                    ? null
                                    : DefinitionBuilder.refresh(create.refresh()),
                            AccessBuilder.security(create.viewSecurity(), true));
            case SqlParser.RefreshViewContext refresh -> refreshView(refresh);
            case SqlParser.CreateViewContext create ->
                    new Statement.CreateView(
                            tableName(create.tableName()),
                            create.STRING().isEmpty()
                                    ? null
                                    : Lexemes.text(create.STRING().getLast()),
                            create.orReplace() != null,
                            create.ifNotExists() != null,
                            dialect(create.viewDialect()),
                            DefinitionBuilder.typed(
                                    QueryBuilder.renamed(
                                            queries.query(create.query()), create.names()),
                                    create.definitions()),
                            AccessBuilder.security(create.viewSecurity(), false));
            case SqlParser.DropTableContext drop ->
                    new Statement.DropTable(
                            drop.tableName().stream()
                                    .map(name -> named(name, drop.TEMPORARY()))
                                    .toList(),
                            drop.ifExists() != null,
                            drop.TABLE() == null,
                            drop.SYNC() != null || drop.PURGE_WORD() != null);
            case SqlParser.DropDatabaseContext drop ->
                    new Statement.DropDatabase(
                            name(drop.identifier()),
                            drop.ifExists() != null,
                            standard
                                    && drop.DATABASE().getText().equalsIgnoreCase("SCHEMA")
                                    && drop.CASCADE() == null,
                            drop.SYNC() != null || drop.PURGE_WORD() != null);
            case SqlParser.CreateTypeContext create ->
                    new Statement.CreateType(
                            tableName(create.tableName()),
                            create.STRING().stream().map(Lexemes::text).toList());
            case SqlParser.AddLabelContext add ->
                    new Statement.AddLabel(
                            tableName(add.tableName()),
                            add.ifNotExists() != null,
                            Lexemes.text(add.STRING(0)),
                            add.STRING().size() < 2 ? null : Lexemes.text(add.STRING(1)),
                            add.BEFORE() != null);
            case SqlParser.DropTypeContext drop ->
                    new Statement.DropType(
                            drop.tableName().stream().map(Lexemes::tableName).toList(),
                            drop.ifExists() != null);
            case SqlParser.CreatePlainIndexContext create ->
                    new Statement.CreatePlainIndex(
                            tableName(create.tableName()),
                            create.sortItem().stream()
                                    .map(key -> expressions.build(key.aliased().expression()))
                                    .toList());
            case SqlParser.DropPlainIndexContext _ -> new Statement.DropPlainIndex();
            case SqlParser.TruncateDatabaseContext truncate ->
                    new Statement.TruncateDatabase(
                            name(truncate.identifier()),
                            truncate.ifExists() != null,
                            truncate.SYNC() != null);
            case SqlParser.TruncateTableContext truncate ->
                    new Statement.TruncateTable(
                            named(truncate.tableName(), truncate.TEMPORARY()),
                            truncate.ifExists() != null);
            case SqlParser.RenameDatabaseContext rename ->
                    new Statement.RenameDatabase(
                            name(rename.identifier(0)), name(rename.identifier(1)));
            case SqlParser.RenameTableContext rename -> renameTable(rename.tableName());
            case SqlParser.ChangeRowsContext change -> change(change);
            case SqlParser.OptimizeContext optimize ->
                    new Statement.Optimize(
                            tableName(optimize.tableName()),
                            alterations.parts(optimize.partition(), null),
                            optimize.CLEANUP() != null,
                            new DefinitionBuilder(queries).deduplication(optimize.deduplication()));
            case SqlParser.AdviseTableContext advise ->
                    new Statement.AdviseTable(
                            tableName(advise.tableName()),
                            advise.STRING() == null ? null : Lexemes.text(advise.STRING()));
            case SqlParser.CheckTableContext check ->
                    new Statement.CheckTable(
                            tableName(check.tableName()),
                            alterations.parts(check.partition(), null));
            case SqlParser.BackupContext backup -> backups().backup(backup);
            case SqlParser.RestoreContext restore -> backups().restore(restore);
            case SqlParser.CheckBackupContext check -> backups().check(check);
            case SqlParser.CallProcedureContext call ->
                    new Statement.CallProcedure(
                            name(call.identifier()),
                            expressions.list(call.expressions()),
                            Lexemes.position(call.identifier()));
            case SqlParser.CreateCaptureContext create -> CaptureBuilder.create(create);
            case SqlParser.AlterCaptureContext alter ->
                    new Statement.AlterCapture(
                            name(alter.identifier()),
                            CaptureBuilder.change(alter.captureChange(), expressions));
            case SqlParser.DropCaptureContext drop ->
                    new Statement.DropCapture(
                            name(drop.identifier()), drop.ifExists() != null, drop.FORCE() != null);
            case SqlParser.CheckCaptureContext check ->
                    new Statement.CheckCapture(name(check.identifier()));
            case SqlParser.SyncCaptureContext sync ->
                    new Statement.SyncCapture(name(sync.identifier()));
            case SqlParser.CreateClusterContext create -> ClusterBuilder.create(create);
            case SqlParser.DropClusterContext drop -> ClusterBuilder.drop(drop);
            case SqlParser.CreateUserContext create -> UserBuilder.create(create);
            case SqlParser.AlterUserContext alter -> UserBuilder.alter(alter);
            case SqlParser.DropUserContext drop -> UserBuilder.drop(drop);
            case SqlParser.GrantContext grant -> AccessBuilder.grant(grant);
            case SqlParser.RevokeContext revoke -> AccessBuilder.revoke(revoke);
            case SqlParser.RenameRoleContext rename -> UserBuilder.renameRole(rename);
            case SqlParser.GrantRolesContext grant -> UserBuilder.grantRoles(grant);
            case SqlParser.SetRoleContext set -> UserBuilder.setRole(set, standard);
            case SqlParser.SetDefaultRolesContext set -> UserBuilder.setDefaultRoles(set);
            case SqlParser.SetRowPolicyContext set ->
                    AccessBuilder.setPolicy(set, standard, queries.expressions());
            case SqlParser.DropRowPolicyContext drop -> AccessBuilder.dropPolicy(drop);
            case SqlParser.ShowGrantsContext show -> UserBuilder.show(show);
            case SqlParser.ShowUsersContext _ -> new Statement.ShowUsers();
            case SqlParser.AlterTableContext alter ->
                    new Statement.AlterTable(
                            named(alter.tableName(), alter.TEMPORARY()),
                            alter.action().stream().flatMap(alterations::build).toList());
            case SqlParser.KillQueryContext kill ->
                    new Statement.KillQuery(
                            expressions.build(kill.expression()), kill.SYNC() != null);
            case SqlParser.ShowProcessesContext _ -> new Statement.ShowProcesses();
            case SqlParser.FlushLogsContext _ -> new Statement.FlushLogs();
            case SqlParser.SystemMergesContext merges ->
                    new Statement.SystemMerges(
                            merges.START() != null,
                            merges.tableName() == null ? null : tableName(merges.tableName()));
            case SqlParser.SyncReplicaContext sync ->
                    new Statement.SyncReplica(tableName(sync.tableName()));
            case SqlParser.DropReplicaContext drop ->
                    new Statement.DropReplica(
                            Lexemes.text(drop.STRING()), tableName(drop.tableName()));
            case SqlParser.DropLostPartsContext drop ->
                    new Statement.DropLostPartsOfReplica(tableName(drop.tableName()));
            case SqlParser.ShowDatabasesContext show ->
                    new Statement.ShowDatabases(filter(show.nameFilter()));
            case SqlParser.ShowTablesContext show ->
                    new Statement.ShowTables(
                            show.identifier() == null ? null : name(show.identifier()),
                            filter(show.nameFilter()),
                            show.FULL() != null);
            case SqlParser.ShowCreateDatabaseContext show ->
                    new Statement.ShowCreateDatabase(name(show.identifier()));
            case SqlParser.ShowCreateTableContext show ->
                    new Statement.ShowCreateTable(named(show.tableName(), show.TEMPORARY()));
            case SqlParser.ShowColumnsContext show ->
                    new Statement.Describe(new Relation.Named(tableName(show.tableName())));
            case SqlParser.ExistsDatabaseContext exists ->
                    new Statement.ExistsDatabase(name(exists.identifier()));
            case SqlParser.ExistsTableContext exists ->
                    new Statement.ExistsTable(
                            named(exists.tableName(), exists.TEMPORARY()),
                            exists.VIEW() != null || exists.DICTIONARY_WORD() != null);
            case SqlParser.DescribeContext describe ->
                    new Statement.Describe(
                            describe.source != null
                                    ? queries.relation(describe.source)
                                    : new Relation.Derived(
                                            hoistSettings(queries.query(describe.bareQuery())),
                                            Lexemes.position(describe)));
            case SqlParser.UseContext use -> new Statement.Use(name(use.identifier()));
            case SqlParser.SetContext set ->
                    new Statement.SetSettings(QueryBuilder.settings(set.setting()));
            case SqlParser.BeginContext _ -> new Statement.Begin();
            case SqlParser.CommitContext _ -> new Statement.Commit();
            case SqlParser.RollbackContext _ -> new Statement.Rollback();
            case SqlParser.ExplainContext explain -> explain(explain);
            default -> throw new IllegalStateException("No builder for " + context.getClass());
        };
    }

    private Statement createTable(SqlParser.CreateTableContext create) {
        TableName name = named(create.tableName(0), create.TEMPORARY());
        boolean orReplace = create.orReplace() != null || create.REPLACE() != null;
        Relation.TableFunction function =
                create.tableCall() != null
                        ? new FromBuilder(queries).call(create.tableCall())
                        : valuesFunction(create);
        if (function != null) {
            if (create.tableElements() != null
                    || !create.tableClause().isEmpty()
                    || create.TEMPORARY() != null) {
                throw name.position()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "A table that stands for a table function takes no columns and no engine. To store its rows, write AS SELECT * FROM the function.");
            }
            return new Statement.CreateView(
                    name,
                    null,
                    orReplace,
                    create.ifNotExists() != null,
                    null,
                    QuerySyntax.Select.allOf(function),
                    ViewSecurity.INVOKER);
        }
        TableSyntax definition = tables.build(create.tableElements(), create.tableClause());
        if (create.TEMPORARY() != null
                && !standard
                && definition.engine() == null
                && definition.orderBy() == null
                && definition.primaryKey() == null
                && create.source == null) {
            definition =
                    definition.withEngine(
                            new TableSyntax.Engine("Memory", List.of(), name.position()));
        }
        QuerySyntax query = create.query() == null ? null : outermost(create.query());
        if (query != null && create.EMPTY_WORD() != null) {
            query =
                    QuerySyntax.Select.allOf(
                            new QuerySyntax.Source(
                                    new Relation.Derived(query, query.position()),
                                    null,
                                    List.of(),
                                    false),
                            List.of(),
                            null,
                            new ExpressionSyntax.IntegerLiteral(BigInteger.ZERO, query.position()),
                            null);
        }
        return new Statement.CreateTable(
                name,
                orReplace,
                create.ifNotExists() != null,
                definition,
                query,
                create.source == null ? null : tableName(create.source));
    }

    /// In ClickHouse's dialect, `AS VALUES(...)` without an engine calls the table function.
    private Relation.@Nullable TableFunction valuesFunction(SqlParser.CreateTableContext create) {
        SqlParser.SelectContext select =
                create.query() == null ? null : create.query().queryTerm().select();
        return standard
                        || select == null
                        || select.row().size() != 1
                        || !create.query().setBranch().isEmpty()
                        || create.tableElements() != null
                        || !create.tableClause().isEmpty()
                        || create.TEMPORARY() != null
                ? null
                : new Relation.TableFunction(
                        "values",
                        expressions.list(select.row(0).expressions()),
                        Lexemes.position(select));
    }

    static TableName named(SqlParser.TableNameContext written, @Nullable TerminalNode temporary) {
        TableName name = tableName(written);
        if (temporary == null) {
            return name;
        }
        if (!name.databaseOr("pg_temp").equals("pg_temp")) {
            throw name.position()
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "A temporary table is in no schema. Leave that out of its name.");
        }
        return new TableName("pg_temp", name.name(), name.position());
    }

    private QuerySyntax outermost(SqlParser.QueryContext context) {
        return hoistSettings(queries.query(context));
    }

    /// The SETTINGS that end a query hold for the whole statement.
    private QuerySyntax hoistSettings(QuerySyntax query) {
        return switch (query) {
            case QuerySyntax.Select select -> {
                settings.addAll(select.settings());
                yield select.withoutSettings();
            }
            case QuerySyntax.SetOperation both ->
                    new QuerySyntax.SetOperation(
                            both.operator(),
                            both.left(),
                            hoistSettings(both.right()),
                            both.distinct(),
                            both.stated(),
                            both.position());
            case QuerySyntax.Union union -> {
                List<QuerySyntax> branches = new ArrayList<>(union.branches());
                branches.add(hoistSettings(branches.removeLast()));
                yield new QuerySyntax.Union(
                        branches, union.distinct(), union.stated(), union.position());
            }
        };
    }

    private void addSettings(SqlParser.@Nullable SettingsContext context) {
        if (context != null) {
            settings.addAll(QueryBuilder.settings(context.setting()));
        }
    }

    private static String format(SqlParser.FormatContext context) {
        return context.NULL() != null ? "Null" : Lexemes.word(context.identifier());
    }

    private static Statement renameTable(List<SqlParser.TableNameContext> names) {
        List<Statement.Renaming> renamings = new ArrayList<>();
        for (int i = 0; i < names.size(); i += 2) {
            renamings.add(
                    new Statement.Renaming(tableName(names.get(i)), tableName(names.get(i + 1))));
        }
        return new Statement.RenameTable(renamings);
    }

    private Statement change(SqlParser.ChangeRowsContext context) {
        if (context.change() instanceof SqlParser.InsertIntoFunctionContext insert) {
            if (context.with() != null) {
                throw Lexemes.position(context)
                        .error(ErrorCode.SYNTAX_ERROR, "Write WITH after the function.");
            }
            return insertIntoFunction(insert);
        }
        return context.change() instanceof SqlParser.InsertContext insert
                ? insert(insert, context.with())
                : new ChangeBuilder(queries, alterations).build(context.change(), context.with());
    }

    private Statement insert(
            SqlParser.InsertContext context, SqlParser.@Nullable WithContext with) {
        addSettings(context.settings());
        TableName table = tableName(context.tableName());
        String alias = context.tableAlias == null ? null : name(context.tableAlias);
        List<ExpressionSyntax> columns =
                context.columnNames() == null
                        ? List.of()
                        : new MatcherBuilder(expressions)
                                .choices(context.columnNames().columnChoice());
        Statement.OnConflict onConflict =
                context.onConflict() == null ? null : alterations.onConflict(context.onConflict());
        String structure =
                context.query() == null || context.format() == null
                        ? null
                        : inputStructure(context.query());
        if (structure != null && with == null) {
            return new Statement.InsertData(
                    table,
                    alias,
                    columns,
                    format(context.format()),
                    null,
                    new Statement.InputQuery(outermost(context.query()), structure));
        }
        if (context.query() != null || context.DEFAULT() != null) {
            Position at = table.position();
            QuerySyntax query =
                    context.query() != null
                            ? outermost(context.query())
                            : QuerySyntax.Select.allOf(
                                    new Relation.Values(
                                            List.of(
                                                    List.of(
                                                            new ExpressionSyntax.Name(
                                                                    List.of("DEFAULT"), at))),
                                            at));
            if (with != null) {
                query =
                        queries.after(
                                with,
                                query instanceof QuerySyntax.Select select
                                                && select.withQueries().isEmpty()
                                                && select.withValues().isEmpty()
                                        ? select
                                        : QuerySyntax.Select.allOf(
                                                new Relation.Derived(query, at)));
            }
            return new Statement.InsertSelect(
                    table,
                    alias,
                    columns,
                    query,
                    onConflict,
                    ChangeBuilder.returning(context.returning(), queries));
        }
        String format = context.format() == null ? "Values" : format(context.format());
        return new Statement.InsertData(table, alias, columns, format, onConflict);
    }

    /// The argument of the first `input()` in a query.
    private static @Nullable String inputStructure(SqlParser.QueryContext query) {
        for (ParseTree node : Trees.findAllRuleNodes(query, SqlParser.RULE_tableCall)) {
            SqlParser.TableCallContext call = (SqlParser.TableCallContext) node;
            if (call.name != null && Lexemes.name(call.name).equalsIgnoreCase("input")) {
                List<ParseTree> texts =
                        List.copyOf(Trees.findAllTokenNodes(call, SqlParser.STRING));
                if (texts.size() != 1
                        || !call.tableArgument(0).getText().equals(texts.getFirst().getText())
                        || call.tableArgument().size() != 1) {
                    throw Lexemes.position(call)
                            .error(
                                    ErrorCode.BAD_ARGUMENTS,
                                    "Write input('name Type, ...'), with one string.");
                }
                return Lexemes.text((TerminalNode) texts.getFirst());
            }
        }
        return null;
    }

    private Statement insertIntoFunction(SqlParser.InsertIntoFunctionContext context) {
        addSettings(context.settings());
        return new Statement.InsertIntoFunction(
                new FromBuilder(queries).call(context.tableCall()),
                context.expression() == null ? null : expressions.build(context.expression()),
                context.query() == null ? null : outermost(context.query()),
                context.format() == null ? "Values" : format(context.format()));
    }

    static Statement.OnConflict build(SqlParser.SingleConflictContext context, Dialect dialect) {
        return new StatementBuilder(dialect).alterations.onConflict(context.onConflict());
    }

    private BackupBuilder backups() {
        return new BackupBuilder(name -> tableName(name), settings);
    }

    private static Statement.@Nullable NameFilter filter(
            SqlParser.@Nullable NameFilterContext context) {
        return context == null
                ? null
                : new Statement.NameFilter(
                        Lexemes.text(context.STRING()),
                        context.NOT() != null,
                        context.ILIKE() != null);
    }

    private Statement explain(SqlParser.ExplainContext context) {
        boolean indexes = false;
        for (Setting option : QueryBuilder.settings(context.setting())) {
            if (!option.name().equalsIgnoreCase("indexes") || !option.value().matches("[01]")) {
                throw option.position()
                        .error(
                                ErrorCode.UNKNOWN_SETTING,
                                "EXPLAIN takes only indexes = 0 or indexes = 1, not "
                                        + option.name()
                                        + " = "
                                        + option.value()
                                        + ".");
            }
            indexes = option.value().equals("1");
        }
        if (context.kind != null && !context.kind.getText().equalsIgnoreCase("ESTIMATE")) {
            throw Lexemes.position(context.kind)
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "EXPLAIN takes PLAN, ANALYZE or ESTIMATE, not "
                                    + context.kind.getText()
                                    + ".");
        }
        return new Statement.Explain(
                outermost(context.query()),
                context.ANALYZE() != null,
                indexes,
                context.kind != null);
    }

    private static @Nullable String dialect(SqlParser.@Nullable ViewDialectContext clause) {
        return clause == null ? null : name(clause.identifier());
    }

    /// Readers never wait for a refresh, so CONCURRENTLY changes nothing.
    private Statement refreshView(SqlParser.RefreshViewContext refresh) {
        if (refresh.concurrently != null
                && !refresh.concurrently.getText().equalsIgnoreCase("CONCURRENTLY")) {
            throw Lexemes.position(refresh.concurrently)
                    .error(ErrorCode.SYNTAX_ERROR, "Expected CONCURRENTLY, or the name of a view.");
        }
        if (saysNoData(refresh.withData())) {
            throw Lexemes.position(refresh.withData())
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "A refresh cannot empty a view. Use DROP MATERIALIZED VIEW.");
        }
        return new Statement.RefreshView(tableName(refresh.tableName()));
    }

    private static boolean saysNoData(SqlParser.@Nullable WithDataContext clause) {
        if (clause != null && !clause.getText().matches("(?i)WITH(NO)?DATA")) {
            throw Lexemes.position(clause)
                    .error(ErrorCode.SYNTAX_ERROR, "Expected WITH DATA or WITH NO DATA.");
        }
        return clause != null && clause.identifier().size() == 2;
    }
}
