package io.coppice.sql.parse;

import io.coppice.core.error.CoppiceException;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Position;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/// Changes canonical text where the standard would read it otherwise: it folds names, sorts NULL
/// first after DESC, gives the ORDER BY of a last branch to the whole UNION, and binds comparisons
/// more loosely than IN, LIKE and BETWEEN.
public final class StandardSpelling {
    private final int[] text;

    /// What goes before the character at each place.
    private final Map<Integer, String> inserted = new TreeMap<>();

    private StandardSpelling(String canonical) {
        text = canonical.codePoints().toArray();
    }

    /// Respells a statement or an expression. Other text stays as it is.
    public static String of(String canonical) {
        StandardSpelling spelling = new StandardSpelling(canonical);
        for (Function<SqlParser, ParseTree> rule :
                List.<Function<SqlParser, ParseTree>>of(
                        SqlParser::singleCommand, SqlParser::singleExpression)) {
            try {
                spelling.visit(
                        Parser.parse(
                                canonical,
                                sql -> Dialect.STORED.tokens(sql, Position.START),
                                rule));
                return spelling.result();
            } catch (CoppiceException _) {
                // It is not of this kind.
            }
        }
        return canonical;
    }

    private String result() {
        StringBuilder out = new StringBuilder();
        for (int place = 0; place <= text.length; place++) {
            out.append(inserted.getOrDefault(place, ""));
            if (place < text.length) {
                out.appendCodePoint(text[place]);
            }
        }
        return out.toString();
    }

    private void visit(ParseTree node) {
        for (int i = 0; i < node.getChildCount(); i++) {
            visit(node.getChild(i));
        }
        switch (node) {
            case SqlParser.IdentifierContext name when isFolded(name) ->
                    enclose("\"", name, name, "\"");
            case SqlParser.SortItemContext key when key.DESC() != null && key.NULLS() == null ->
                    inserted.merge(
                            key.DESC().getSymbol().getStopIndex() + 1,
                            " NULLS LAST",
                            String::concat);
            case SqlParser.SetBranchContext branch when isCut(branch.queryTerm().select()) ->
                    enclose("(", branch.queryTerm(), branch.queryTerm(), ")");
            case SqlParser.NegationContext test -> group(test);
            default -> {}
        }
    }

    private static boolean isCut(SqlParser.@Nullable SelectContext select) {
        return select != null && (select.orderBy() != null || select.limit() != null);
    }

    /// The names of engines, formats and settings are found in any letter case.
    private static boolean isFolded(SqlParser.IdentifierContext name) {
        return name.getStart().getType() != SqlLexer.QUOTED_IDENTIFIER
                && !Lexemes.folded(name.getText()).equals(name.getText())
                && !(name.getParent() instanceof SqlParser.EngineContext
                        || name.getParent() instanceof SqlParser.FormatContext
                        || name.getParent() instanceof SqlParser.SettingContext);
    }

    /// Puts the grouping of several tests in a row into parentheses.
    private void group(SqlParser.NegationContext test) {
        List<SqlParser.PredicateContext> tests = test.predicate();
        ParserRuleContext start = test.value();
        for (int i = 1; i < tests.size(); i++) {
            boolean tight =
                    !(tests.get(i) instanceof SqlParser.TruthTestContext
                            || tests.get(i) instanceof SqlParser.RangeTestContext);
            if (tight && tests.get(i - 1) instanceof SqlParser.RangeTestContext range) {
                start = range.value();
                enclose("(", start, tests.get(i), ")");
            } else {
                start = tight ? start : test.value();
                enclose("(", start, tests.get(i - 1), ")");
            }
        }
    }

    private void enclose(
            String before, ParserRuleContext first, ParserRuleContext last, String after) {
        inserted.merge(first.getStart().getStartIndex(), before, (inner, outer) -> outer + inner);
        inserted.merge(last.getStop().getStopIndex() + 1, after, String::concat);
    }
}
