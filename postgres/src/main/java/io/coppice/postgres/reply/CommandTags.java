package io.coppice.postgres.reply;

import io.coppice.postgres.script.PostgresScript;
import io.coppice.sql.syntax.Statement;
import java.util.List;

/// The words with which PostgreSQL says that a statement without rows is complete.
public final class CommandTags {
    private CommandTags() {}

    public static String of(Statement statement, String sql, long writtenRows) {
        return switch (statement) {
            case Statement.InsertData _, Statement.InsertSelect _ -> "INSERT 0 " + writtenRows;
            case Statement.Update _ -> "UPDATE " + writtenRows;
            case Statement.Delete _ -> "DELETE " + writtenRows;
            case Statement.Merge merge -> merge.verb() + " " + writtenRows;
            case Statement.CreateTable create ->
                    create.asSelect() != null ? "SELECT " + writtenRows : "CREATE TABLE";
            case Statement.CreateView _ -> "CREATE VIEW";
            case Statement.CreateMaterializedView _ -> "CREATE MATERIALIZED VIEW";
            case Statement.RefreshView _ -> "REFRESH MATERIALIZED VIEW";
            case Statement.TruncateTable _ -> "TRUNCATE TABLE";
            default -> {
                List<String> words = PostgresScript.firstWords(sql);
                String verb = words.getFirst();
                yield verb.matches("CREATE|DROP|ALTER|RENAME") ? verb + " " + words.get(1) : verb;
            }
        };
    }
}
