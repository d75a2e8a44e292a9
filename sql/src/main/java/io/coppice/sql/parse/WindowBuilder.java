package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.WindowSyntax;
import java.util.List;

/// Builds the syntax of a window.
final class WindowBuilder {
    private WindowBuilder() {}

    static WindowSyntax build(SqlParser.WindowContext context, ExpressionBuilder expressions) {
        if (context.identifier() != null) {
            return new WindowSyntax(Lexemes.name(context.identifier()), List.of(), List.of(), null);
        }
        String base = context.base == null ? null : Lexemes.name(context.base);
        return new WindowSyntax(
                base,
                expressions.list(context.expressions()),
                withoutFill(expressions.sortItems(context.orderBy())),
                context.unit == null ? null : frame(context, expressions));
    }

    private static WindowSyntax.Frame frame(
            SqlParser.WindowContext context, ExpressionBuilder expressions) {
        WindowSyntax.Unit unit =
                context.unit.getType() == SqlLexer.RANGE
                        ? WindowSyntax.Unit.RANGE
                        : context.GROUPS() != null
                                ? WindowSyntax.Unit.GROUPS
                                : WindowSyntax.Unit.ROWS;
        WindowSyntax.Bound start = bound(context.frameBound(0), expressions);
        WindowSyntax.Bound end =
                context.BETWEEN() == null
                        ? new WindowSyntax.Bound(WindowSyntax.Side.CURRENT_ROW, null)
                        : bound(context.frameBound(1), expressions);
        if (start.side() == WindowSyntax.Side.UNBOUNDED_FOLLOWING
                || end.side() == WindowSyntax.Side.UNBOUNDED_PRECEDING
                || start.side().compareTo(end.side()) > 0) {
            throw Lexemes.position(context.unit)
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "The frame starts after its end. Write the earlier bound first.");
        }
        return new WindowSyntax.Frame(
                unit,
                start,
                end,
                context.CURRENT() != null
                        ? WindowSyntax.Exclusion.CURRENT_ROW
                        : context.GROUP() != null
                                ? WindowSyntax.Exclusion.GROUP
                                : context.TIES() != null
                                        ? WindowSyntax.Exclusion.TIES
                                        : WindowSyntax.Exclusion.NO_OTHERS);
    }

    private static WindowSyntax.Bound bound(
            SqlParser.FrameBoundContext context, ExpressionBuilder expressions) {
        boolean preceding = context.PRECEDING() != null;
        if (context.value() != null) {
            return new WindowSyntax.Bound(
                    preceding ? WindowSyntax.Side.PRECEDING : WindowSyntax.Side.FOLLOWING,
                    expressions.value(context.value()));
        }
        return new WindowSyntax.Bound(
                context.CURRENT() != null
                        ? WindowSyntax.Side.CURRENT_ROW
                        : preceding
                                ? WindowSyntax.Side.UNBOUNDED_PRECEDING
                                : WindowSyntax.Side.UNBOUNDED_FOLLOWING,
                null);
    }

    private static List<QuerySyntax.SortItem> withoutFill(List<QuerySyntax.SortItem> items) {
        for (QuerySyntax.SortItem item : items) {
            if (item.fill() != null) {
                throw item.fill()
                        .position()
                        .error(
                                ErrorCode.SYNTAX_ERROR,
                                "A window's ORDER BY cannot have WITH FILL.");
            }
        }
        return items;
    }
}
