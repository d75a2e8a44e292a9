package io.coppice.engine.catalog;

import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Logins;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The functions of CREATE FUNCTION. They belong to the server, and to no database. This is a
/// stored format: each lies in the store's state under `function/` and its name, as its canonical
/// CREATE FUNCTION.
public final class UserFunctions {
    public static final String PREFIX = "function/";

    private UserFunctions() {}

    public static ExpressionSyntax.@Nullable Lambda find(String name, Snapshot snapshot) {
        String create = snapshot.state().isEmpty() ? null : snapshot.state().get(PREFIX + name);
        return create == null
                ? null
                : ((Statement.CreateFunction) Parser.command(create).statement()).definition();
    }

    /// The statement that creates each, by its name, as it may be shown.
    public static Map<String, String> all(Snapshot snapshot) {
        Map<String, String> all = new TreeMap<>();
        snapshot.state()
                .forEach((key, create) -> {
                    if (key.startsWith(PREFIX)) {
                        all.put(key.substring(PREFIX.length()), Logins.hidden(create));
                    }
                });
        return all;
    }

    /// What stores a function, or without a definition drops it.
    public static Change change(String name, ExpressionSyntax.@Nullable Lambda definition) {
        return new Change.SetState(
                PREFIX + name,
                definition == null
                        ? null
                        : "CREATE FUNCTION "
                                + Quoting.name(name)
                                + " AS "
                                + definition.parameters().stream()
                                        .map(Quoting::name)
                                        .collect(Collectors.joining(", ", "(", ")"))
                                + " -> "
                                + SqlText.of(definition.body()));
    }
}
