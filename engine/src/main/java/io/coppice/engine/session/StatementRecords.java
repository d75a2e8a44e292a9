package io.coppice.engine.session;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.function.FunctionContext;
import io.coppice.engine.projection.ProjectionUses;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.querylog.QueryLog;
import io.coppice.engine.querylog.ScanAccount;
import io.coppice.engine.querylog.SkippingMap;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.statement.Services;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// What the server remembers of a statement: its totals, its skipping map and its line in the query
/// log.
record StatementRecords(Services services) {
    private static final Pattern CALLS_A_SERVER =
            Pattern.compile(
                    "(?i)(remote(secure)?|postgresql|\\b(s3|url|iceberg(s3)?))[\"`]?\\s*+(\\(|/\\*|--|#)");
    private static final Pattern CALL_OR_STRING = Pattern.compile(CALLS_A_SERVER + "|(?=['$])");

    private static final Pattern FOLDER_OR_QUOTE =
            Pattern.compile("(?i)\\b(File\\(|Disk\\('backups', *)'[^'\\\\]*'\\)|['$]");

    /// The text that the query log and the list of processes may show.
    String withoutSecrets(Request request) {
        Statement statement =
                request.command().statement() instanceof Statement.OnCluster all
                        ? all.statement()
                        : request.command().statement();
        String sql =
                switch (statement) {
                    case Statement.CreateCluster create when !create.password().isEmpty() ->
                            "CREATE CLUSTER " + Quoting.name(create.name()) + " [hidden]";
                    case Statement.CreateUser create when create.options().password() != null ->
                            "CREATE USER " + Quoting.name(create.names().getFirst()) + " [hidden]";
                    case Statement.AlterUser alter when alter.options().password() != null ->
                            "ALTER USER " + Quoting.name(alter.name()) + " [hidden]";
                    case Statement.CreateDictionary create
                            when create.definition().options().containsKey("PASSWORD") ->
                            "CREATE DICTIONARY " + create.name() + " [hidden]";
                    case Statement.Backup _,
                            Statement.Restore _,
                            Statement.CheckBackup _,
                            Statement.SetDisk _ ->
                            withoutKeys(request.sql());
                    default -> withoutLogins(request.sql());
                };
        for (Extension extension : services.extensions()) {
            sql = extension.redact(statement, sql);
        }
        return sql;
    }

    /// A password for another server may be written anywhere in a statement that calls it, so the
    /// text ends before the call or the first string.
    private static String withoutLogins(String sql) {
        if (!CALLS_A_SERVER.matcher(sql).find()) {
            return sql;
        }
        Matcher secret = CALL_OR_STRING.matcher(sql);
        return sql.substring(0, secret.find() ? secret.end() : 0) + "[hidden]";
    }

    /// Only the names of folders are known to be no secret. Any other string ends the text.
    private static String withoutKeys(String sql) {
        Matcher quoted = FOLDER_OR_QUOTE.matcher(sql);
        while (quoted.find()) {
            if (quoted.group().length() == 1) {
                return sql.substring(0, quoted.start()) + "[hidden]";
            }
        }
        return sql;
    }

    /// Records a statement that has ended. Gives its outcome, or throws its failure.
    Outcome finish(
            Request request,
            String sql,
            StatementContext context,
            @Nullable CoppiceException failure) {
        Outcome outcome = context.outcome();
        services.totals().add(outcome, failure != null);
        ProjectionUses.report(
                context.query(),
                services.tuner(),
                context.settings().isOn(KnownSettings.SELF_TUNING));
        for (QueryContext.ScanRun scan : context.query().scans()) {
            services.tuner()
                    .observe(scan.report(), context.settings().isOn(KnownSettings.SELF_TUNING));
        }
        // The map comes first: whoever sees the statement in the log finds it.
        if (context.query().options().tracesScans()) {
            services.log()
                    .maps()
                    .add(
                            SkippingMap.of(
                                    request.queryId(),
                                    context.user().name(),
                                    context.query().scans().stream()
                                            .map(QueryContext.ScanRun::report)
                                            .toList(),
                                    failure != null));
        }
        if (context.settings().logQueries()) {
            log(request, sql, context, outcome, failure);
        }
        if (failure != null) {
            throw failure;
        }
        return outcome;
    }

    private void log(
            Request request,
            String sql,
            StatementContext context,
            Outcome outcome,
            @Nullable CoppiceException failure) {
        FunctionContext start = context.functionContext();
        List<ScanAccount> scans =
                context.query().scans().stream()
                        .map(scan -> ScanAccount.of(scan.report()))
                        .toList();
        services.log()
                .add(
                        new QueryLog.Entry(
                                start.now(),
                                request.queryId(),
                                start.database(),
                                sql,
                                outcome,
                                failure == null ? 0 : failure.code().number(),
                                failure == null ? "" : failure.display(),
                                scans,
                                context.user().name(),
                                context.settings().value(KnownSettings.LOG_COMMENT)));
    }
}
