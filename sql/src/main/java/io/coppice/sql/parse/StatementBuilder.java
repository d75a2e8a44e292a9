package io.coppice.sql.parse;

import static io.coppice.sql.parse.Lexemes.name;
import static io.coppice.sql.parse.Lexemes.tableName;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Builds the syntax of one statement, and gathers the settings that hold while it runs.
final class StatementBuilder {
    private final QueryBuilder queries = new QueryBuilder();
    private final ExpressionBuilder expressions = queries.expressions();
    private final TableBuilder tables = new TableBuilder(expressions);
    private final List<Setting> settings = new ArrayList<>();

    private StatementBuilder() {}

    static Command build(SqlParser.SingleCommandContext context) {
        StatementBuilder builder = new StatementBuilder();
        Statement statement = builder.statement(context.statement());
        builder.addSettings(context.settings());
        String format = context.format() == null ? null : format(context.format());
        return new Command(statement, builder.settings, format);
    }

    private Statement statement(SqlParser.StatementContext context) {
        return switch (context) {
            case SqlParser.SelectStatementContext select ->
                    new Statement.Select(outermost(select.query()));
            case SqlParser.CreateTableContext create ->
                    new Statement.CreateTable(
                            tableName(create.tableName(0)),
                            create.orReplace() != null,
                            create.ifNotExists() != null,
                            tables.build(create),
                            create.query() == null ? null : outermost(create.query()),
                            create.source == null ? null : tableName(create.source));
            case SqlParser.CreateDatabaseContext create ->
                    new Statement.CreateDatabase(
                            name(create.identifier()),
                            create.ifNotExists() != null,
                            create.engine() == null ? null : tables.engine(create.engine()));
            case SqlParser.CreateViewContext create ->
                    new Statement.CreateView(
                            tableName(create.tableName()),
                            create.orReplace() != null,
                            create.ifNotExists() != null,
                            queries.query(create.query()));
            case SqlParser.DropTableContext drop ->
                    new Statement.DropTable(
                            drop.tableName().stream().map(Lexemes::tableName).toList(),
                            drop.ifExists() != null,
                            drop.VIEW() != null);
            case SqlParser.DropDatabaseContext drop ->
                    new Statement.DropDatabase(name(drop.identifier()), drop.ifExists() != null);
            case SqlParser.TruncateDatabaseContext truncate ->
                    new Statement.TruncateDatabase(
                            name(truncate.identifier()), truncate.ifExists() != null);
            case SqlParser.TruncateTableContext truncate ->
                    new Statement.TruncateTable(
                            tableName(truncate.tableName()), truncate.ifExists() != null);
            case SqlParser.RenameDatabaseContext rename ->
                    new Statement.RenameDatabase(
                            name(rename.identifier(0)), name(rename.identifier(1)));
            case SqlParser.RenameTableContext rename -> renameTable(rename.tableName());
            case SqlParser.InsertContext insert -> insert(insert);
            case SqlParser.OptimizeContext optimize -> optimize(optimize);
            case SqlParser.AlterTableContext alter ->
                    new Statement.AlterTable(
                            tableName(alter.tableName()),
                            alter.alteration().stream().map(this::alteration).toList());
            case SqlParser.FlushLogsContext _ -> new Statement.FlushLogs();
            case SqlParser.SystemMergesContext merges ->
                    new Statement.SystemMerges(
                            merges.START() != null,
                            merges.tableName() == null ? null : tableName(merges.tableName()));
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
                    new Statement.ShowCreateTable(tableName(show.tableName()));
            case SqlParser.ShowColumnsContext show ->
                    new Statement.Describe(new Relation.Named(tableName(show.tableName())));
            case SqlParser.ExistsDatabaseContext exists ->
                    new Statement.ExistsDatabase(name(exists.identifier()));
            case SqlParser.ExistsTableContext exists ->
                    new Statement.ExistsTable(tableName(exists.tableName()), exists.VIEW() != null);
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
            case QuerySyntax.Union union -> {
                List<QuerySyntax> branches = new ArrayList<>(union.branches());
                branches.add(hoistSettings(branches.removeLast()));
                yield new QuerySyntax.Union(branches, union.distinct(), union.position());
            }
        };
    }

    private void addSettings(SqlParser.@Nullable SettingsContext context) {
        if (context != null) {
            settings.addAll(QueryBuilder.settings(context.setting()));
        }
    }

    private static String format(SqlParser.FormatContext context) {
        return context.NULL() != null ? "Null" : name(context.identifier());
    }

    private static Statement renameTable(List<SqlParser.TableNameContext> names) {
        List<Statement.Renaming> renamings = new ArrayList<>();
        for (int i = 0; i < names.size(); i += 2) {
            renamings.add(
                    new Statement.Renaming(tableName(names.get(i)), tableName(names.get(i + 1))));
        }
        return new Statement.RenameTable(renamings);
    }

    private Statement insert(SqlParser.InsertContext context) {
        addSettings(context.settings());
        TableName table = tableName(context.tableName());
        List<String> columns = Lexemes.names(context.identifier());
        if (context.query() != null) {
            return new Statement.InsertSelect(table, columns, outermost(context.query()));
        }
        String format = context.format() == null ? "Values" : format(context.format());
        return new Statement.InsertData(table, columns, format);
    }

    private Statement optimize(SqlParser.OptimizeContext context) {
        SqlParser.PartitionContext partition = context.partition();
        boolean byId = partition != null && partition.ID() != null;
        return new Statement.Optimize(
                tableName(context.tableName()),
                partition == null || byId ? null : expressions.build(partition.expression()),
                partition != null && byId ? Lexemes.text(partition.STRING()) : null,
                context.FINAL() != null);
    }

    private Statement.Alteration alteration(SqlParser.AlterationContext context) {
        return switch (context) {
            case SqlParser.DeleteRowsContext delete ->
                    new Statement.DeleteRows(expressions.build(delete.expression()));
            case SqlParser.AddIndexContext add ->
                    new Statement.AddIndex(tables.index(add.index()), add.ifNotExists() != null);
            case SqlParser.DropIndexContext drop ->
                    new Statement.DropIndex(name(drop.identifier()), drop.ifExists() != null);
            case SqlParser.MaterializeIndexContext index ->
                    new Statement.MaterializeIndex(
                            name(index.identifier()), index.ifExists() != null);
            default -> throw new IllegalStateException("No builder for " + context.getClass());
        };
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
        return new Statement.Explain(
                outermost(context.query()), context.ANALYZE() != null, indexes);
    }
}
