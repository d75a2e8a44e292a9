package io.coppice.engine.property;

import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// A generated expression. It stays a tree, so that it can be written over any table's columns or
/// over one row's values, and so that a difference can be traced to the innermost call.
sealed interface Term {
    /// A place for an argument in a template, such as `{integer}`.
    Pattern HOLE = Pattern.compile("\\{([a-z ]+)}");

    String sql(Function<AwkwardColumn, String> columns);

    default String sql() {
        return sql(AwkwardColumn::name);
    }

    default String sql(String table) {
        return sql(column -> table + "." + column.name());
    }

    record Read(AwkwardColumn column) implements Term {
        @Override
        public String sql(Function<AwkwardColumn, String> columns) {
            return columns.apply(column);
        }
    }

    record Constant(String text) implements Term {
        @Override
        public String sql(Function<AwkwardColumn, String> columns) {
            return text;
        }
    }

    /// A term over the values of one row: a constant that lies right on some zone's edge.
    record AtRow(Term term, AwkwardRows rows, int row) implements Term {
        @Override
        public String sql(Function<AwkwardColumn, String> columns) {
            return term.sql(column -> rows.constant(column, row));
        }
    }

    record Filled(String template, List<Term> arguments) implements Term {
        @Override
        public String sql(Function<AwkwardColumn, String> columns) {
            var next = arguments.iterator();
            return HOLE.matcher(template)
                    .replaceAll(_ -> Matcher.quoteReplacement(next.next().sql(columns)));
        }
    }
}
