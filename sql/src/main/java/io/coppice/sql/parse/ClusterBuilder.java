package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Statement;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// Builds the statements about clusters, and finds ON CLUSTER.
final class ClusterBuilder {
    private static final Set<Integer> MAY_HAVE_CLAUSE =
            Set.of(
                    SqlLexer.CREATE,
                    SqlLexer.DROP,
                    SqlLexer.REPLACE,
                    SqlLexer.ATTACH,
                    SqlLexer.DETACH,
                    SqlParser.EXCHANGE_WORD,
                    SqlLexer.ALTER,
                    SqlLexer.RENAME,
                    SqlLexer.TRUNCATE,
                    SqlLexer.OPTIMIZE,
                    SqlLexer.DELETE,
                    SqlLexer.UPDATE,
                    SqlLexer.SYSTEM,
                    SqlLexer.GRANT,
                    SqlLexer.REVOKE);
    private static final Pattern NAME = Pattern.compile("(?s)[\\p{L}_'\"`].*");

    /// An ON CLUSTER, with its statement's text in which it is blanked out.
    record Clause(String cluster, String rest) {}

    private ClusterBuilder() {}

    static Statement create(SqlParser.CreateClusterContext create) {
        return new Statement.CreateCluster(
                name(create.userName(0)),
                create.orReplace() != null,
                create.ifNotExists() != null,
                create.shard().stream()
                        .map(shard -> shard.STRING().stream().map(Lexemes::text).toList())
                        .toList(),
                create.USER() == null ? "default" : name(create.userName(1)),
                create.password != null
                        ? Lexemes.text(create.STRING())
                        : create.word != null ? Lexemes.word(create.word) : "");
    }

    static Statement drop(SqlParser.DropClusterContext drop) {
        return new Statement.DropCluster(name(drop.userName()), drop.ifExists() != null);
    }

    static String name(SqlParser.UserNameContext name) {
        return name.STRING() != null
                ? Lexemes.text(name.STRING())
                : Lexemes.name(name.identifier());
    }

    /// The clause may stand anywhere outside brackets and before a query, so the grammar need not
    /// know it.
    static @Nullable Clause onCluster(String sql, List<Token> tokens) {
        int depth = 0;
        for (int i = 1;
                MAY_HAVE_CLAUSE.contains(tokens.getFirst().getType()) && i + 3 < tokens.size();
                i++) {
            int type = tokens.get(i).getType();
            depth += type == SqlLexer.OPEN ? 1 : type == SqlLexer.CLOSE ? -1 : 0;
            if (depth == 0
                    && type == SqlLexer.AS
                    && tokens.getFirst().getType() == SqlLexer.CREATE) {
                break;
            }
            Token name = tokens.get(i + 2);
            if (depth == 0
                    && type == SqlLexer.ON
                    && tokens.get(i + 1).getType() == SqlLexer.CLUSTER
                    && (name.getType() == SqlLexer.STRING
                            || NAME.matcher(name.getText()).matches())) {
                int[] text = sql.codePoints().toArray();
                for (int at = tokens.get(i).getStartIndex(); at <= name.getStopIndex(); at++) {
                    text[at] = text[at] == '\n' ? '\n' : ' ';
                }
                SqlParser parser =
                        new SqlParser(new CommonTokenStream(new ListTokenSource(List.of(name))));
                parser.removeErrorListeners();
                SqlParser.UserNameContext cluster = parser.userName();
                if (parser.getNumberOfSyntaxErrors() > 0) {
                    throw Lexemes.position(name)
                            .error(
                                    ErrorCode.SYNTAX_ERROR,
                                    "ON CLUSTER needs the name of a cluster.");
                }
                return new Clause(name(cluster), new String(text, 0, text.length));
            }
        }
        return null;
    }
}
