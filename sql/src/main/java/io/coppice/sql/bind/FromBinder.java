package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Binds a FROM clause: its tables, views, table functions and subqueries.
final class FromBinder {
    /// What follows a table's name.
    ///
    /// @param needsFinal whether a table that FINAL does not suit is refused, and not read as it is
    private record Reading(
            boolean isFinal, boolean needsFinal, QuerySyntax.@Nullable Sample sample) {
        static final Reading PLAIN = new Reading(false, false, null);

        void requirePlain(Position at) {
            if (needsFinal || sample != null) {
                throw needsFinal ? illegalFinal(at) : Sampling.unsupported(at);
            }
        }
    }

    private final Binding binding;
    private final Surroundings surroundings;
    private final Map<String, ExpressionSyntax> aliases;
    private final Set<String> rowNames;
    private final TableCalls calls;
    private final PastTables history;
    private boolean isFiltered;
    private Set<String> mentioned = Set.of();

    /// @param rowNames the names that may be used for a table's whole row
    FromBinder(
            Binding binding,
            Surroundings surroundings,
            Map<String, ExpressionSyntax> aliases,
            Set<String> rowNames) {
        this.binding = binding;
        this.surroundings = surroundings;
        this.aliases = aliases;
        this.rowNames = rowNames;
        calls = new TableCalls(binding, surroundings, aliases);
        history = new PastTables(binding, surroundings);
    }

    /// Notes whether the query has a condition, and so reads fewer rows than its tables have.
    FromBinder filtered(boolean any) {
        isFiltered = any;
        return this;
    }

    /// Notes the virtual columns that the query names.
    FromBinder mentioning(Set<String> names) {
        mentioned = names;
        return this;
    }

    ScopedPlan bind(QuerySyntax.@Nullable From from) {
        return from == null
                ? new ScopedPlan(new Plan.OneRow(), Scope.EMPTY)
                : bind(from, Scope.EMPTY, new HashSet<>());
    }

    /// @param before the tables to its left, which what is lateral can read
    /// @param names the names that tables have taken
    private ScopedPlan bind(QuerySyntax.From from, Scope before, Set<String> names) {
        binding.enterQuery(from.joins().size(), from.first().relation().position());
        QuerySyntax.Source first = repeated(from.first(), from);
        ScopedPlan rows =
                source(first, before, first.equals(from.first()) ? names : new HashSet<>(), false);
        for (QuerySyntax.Addition addition : from.joins()) {
            if (!(addition instanceof QuerySyntax.Join written)) {
                rows =
                        new ArrayJoinBinder(binding, surroundings, aliases, rows)
                                .bind((QuerySyntax.ArrayJoin) addition);
                continue;
            }
            QuerySyntax.Join join = stated(written);
            // LEFT JOIN f(x) ON true needs no join: the function itself can give the row of NULLs.
            boolean keepsEmpty =
                    join.kind() == QuerySyntax.JoinKind.LEFT
                            && join.strictness() == QuerySyntax.Strictness.ALL
                            && binding.dialect().isStandard()
                            && join.on() instanceof ExpressionSyntax.BooleanLiteral truth
                            && truth.value()
                            && functions(join.right().relation()) != null
                            && !rowNames.contains(ownName(join.right()));
            // ClickHouse's dialect lets a table occur twice without an alias, unless a condition
            // would have to tell the two apart.
            boolean mayRepeat =
                    !binding.dialect().isStandard()
                            && join.on() == null
                            && join.right().alias() == null;
            QuerySyntax.Source next = repeated(join.right(), from);
            ScopedPlan right =
                    source(
                            next,
                            before.join(rows.scope()),
                            mayRepeat || !next.equals(join.right()) ? new HashSet<>() : names,
                            keepsEmpty);
            rows =
                    new JoinBinder(
                                    binding,
                                    surroundings,
                                    keepsEmpty
                                            ? new QuerySyntax.Join(
                                                    QuerySyntax.JoinKind.CROSS,
                                                    join.strictness(),
                                                    join.right(),
                                                    null,
                                                    List.of(),
                                                    null,
                                                    false,
                                                    join.position())
                                            : join)
                            .bind(rows, right, aliases);
        }
        binding.leaveQuery(from.joins().size());
        return rows;
    }

    private QuerySyntax.Join stated(QuerySyntax.Join join) {
        if (join.strictness() != QuerySyntax.Strictness.UNSTATED) {
            return join;
        }
        return join.with(
                join.kind() != QuerySyntax.JoinKind.CROSS && has(Quirk.ANY_JOINS)
                        ? QuerySyntax.Strictness.ANY
                        : QuerySyntax.Strictness.ALL);
    }

    private boolean has(Quirk quirk) {
        return !binding.dialect().isStandard() && surroundings.settings().has(quirk);
    }

    /// In ClickHouse's dialect, a name that is no table's may be the alias of another.
    private QuerySyntax.Source repeated(QuerySyntax.Source source, QuerySyntax.From from) {
        if (from.joins().isEmpty() || binding.dialect().isStandard()) {
            return source;
        }
        List<QuerySyntax.Source> others = new ArrayList<>(List.of(from.first()));
        from.joins()
                .forEach(addition -> {
                    if (addition instanceof QuerySyntax.Join join) {
                        others.add(join.right());
                    }
                });
        QuerySyntax.Source found = source;
        others.remove(source);
        while (found.relation() instanceof Relation.Named(TableName name)
                && name.database() == null) {
            QuerySyntax.Source other =
                    others.stream()
                            .filter(each -> name.name().equals(each.alias()))
                            .findFirst()
                            .orElse(null);
            if (other == null
                    || !isStored(found.relation())
                    || binding.hasTable(surroundings.database(), name)) {
                break;
            }
            others.remove(other);
            found =
                    new QuerySyntax.Source(
                            other.relation(),
                            ownName(source),
                            other.columns(),
                            other.isFinal() || found.isFinal(),
                            found.sample() == null ? other.sample() : found.sample());
        }
        return found;
    }

    /// The name by which a table is known, or an empty one.
    private static String ownName(QuerySyntax.Source source) {
        return source.alias() != null
                ? source.alias()
                : switch (source.relation()) {
                    case Relation.Named named -> named.name().name();
                    case Relation.Versioned past -> past.name().name();
                    case Relation.TableFunction function -> function.name();
                    case Relation.VersionedCall past -> past.call().name();
                    case Relation.RowsFrom functions -> functions.calls().getFirst().call().name();
                    default -> "";
                };
    }

    private static String label(QuerySyntax.Source source) {
        if (source.alias() != null) {
            return Quoting.name(source.alias());
        }
        return source.relation() instanceof Relation.Named named ? named.name().toString() : "";
    }

    private ScopedPlan source(
            QuerySyntax.Source source, Scope before, Set<String> names, boolean keepsEmpty) {
        Position position = source.relation().position();
        String label = label(source);
        if (!label.isEmpty() && !names.add(label)) {
            throw position.error(
                    ErrorCode.MULTIPLE_EXPRESSIONS_FOR_ALIAS,
                    "Two tables in FROM are named " + label + ". Give one another alias.");
        }
        Surroundings lateral = surroundings.inside(before, surroundings.outer());
        Relation.RowsFrom functions = functions(source.relation());
        boolean isTable =
                source.relation() instanceof Relation.Named
                        || source.relation() instanceof Relation.Versioned
                        || (source.relation() instanceof Relation.TableFunction call
                                && call.name().equals("merge"));
        if (!isTable && (source.isFinal() || source.sample() != null)) {
            throw source.isFinal() ? illegalFinal(position) : Sampling.unsupported(position);
        }
        Reading reading = new Reading(source.isFinal(), source.isFinal(), source.sample());
        List<List<String>> qualifiers = new ArrayList<>();
        if (source.alias() != null) {
            qualifiers.add(List.of(source.alias()));
            if (source.relation() instanceof Relation.Named(TableName name)
                    && !binding.dialect().isStandard()) {
                qualifiers(name).forEach(own -> qualifiers.add(Scope.behindAlias(own)));
            }
        }
        ScopedPlan rows =
                switch (functions != null ? functions : source.relation()) {
                    case Relation.Lateral derived ->
                            of(QueryBinder.bind(derived.query(), binding, lateral), qualifiers);
                    case Relation.Values values ->
                            of(
                                    new ComputedTables(binding, surroundings, position)
                                            .values(values),
                                    qualifiers);
                    case Relation.RowsFrom calls ->
                            of(
                                    new ComputedTables(binding, lateral, position)
                                            .functions(calls, source.alias(), keepsEmpty),
                                    List.of(List.of(ownName(source))));
                    case Relation.Joined joined ->
                            source.alias() == null
                                    ? bind(joined.from(), before, names)
                                    : asOneTable(
                                            bind(joined.from(), before, new HashSet<>()),
                                            qualifiers);
                    case Relation.Derived derived ->
                            of(
                                    QueryBinder.bind(derived.query(), binding, surroundings),
                                    qualifiers);
                    case Relation.TableFunction function -> function(function, reading, qualifiers);
                    case Relation.VersionedCall past ->
                            stored(
                                    history.versioned(past, calls),
                                    new TableName(null, past.call().name(), position),
                                    reading,
                                    qualifiers);
                    case Relation.Named(TableName name) ->
                            named(
                                    name,
                                    reading,
                                    qualifiers.isEmpty() ? qualifiers(name) : qualifiers);
                    case Relation.Versioned past -> {
                        List<List<String>> own =
                                qualifiers.isEmpty() ? qualifiers(past.name()) : qualifiers;
                        yield filtered(
                                stored(history.versioned(past), past.name(), reading, own),
                                past.name(),
                                own);
                    }
                };
        binding.count(rows.scope().entries().size(), position);
        ScopedPlan named =
                source.columns().isEmpty()
                        ? rows
                        : new ScopedPlan(
                                rows.plan(), rows.scope().renamed(source.columns(), position));
        boolean scalar = functions != null && rows.scope().entries().size() == 1;
        return scalar || rowNames.contains(ownName(source))
                ? withRow(
                        named,
                        isStored(source.relation()) ? rows.scope() : named.scope(),
                        ownName(source),
                        scalar,
                        position)
                : named;
    }

    private boolean isStored(Relation relation) {
        return relation instanceof Relation.Named(TableName name)
                && (name.database() != null || surroundings.withQuery(name.name()).isEmpty());
    }

    /// Adds the value of the table's name. As a column of its own, it is NULL where an outer join
    /// finds no row.
    ///
    /// @param declared names the fields, which for a stored table no alias changes
    /// @param scalar whether it is the table's one column, as for a function
    private ScopedPlan withRow(
            ScopedPlan rows, Scope declared, String name, boolean scalar, Position position) {
        List<Scope.Entry> fields = declared.ofTable(List.of(), true);
        if (!scalar
                && (fields.isEmpty()
                        || fields.stream().anyMatch(field -> field.name().equals(name)))) {
            return rows;
        }
        Assignment row =
                scalar
                        ? Assignment.identity(fields.getFirst().column())
                        : binding.assign(
                                name, WholeRows.of(fields, column -> column, binding, position));
        return new ScopedPlan(
                scalar ? rows.plan() : Plans.extend(rows.plan(), List.of(row)),
                new Scope(
                        Plans.concat(
                                rows.scope().entries(),
                                List.of(
                                        new Scope.Entry(
                                                List.of(List.of(name)),
                                                "",
                                                row.target(),
                                                Scope.Visibility.ROW))),
                        rows.scope().tables()));
    }

    /// An alias after joins in parentheses hides the names of their tables.
    private static ScopedPlan asOneTable(ScopedPlan rows, List<List<String>> qualifiers) {
        return new ScopedPlan(
                rows.plan(),
                new Scope(
                        rows.scope().ofTable(List.of(), true).stream()
                                .map(entry ->
                                        new Scope.Entry(
                                                qualifiers,
                                                entry.name(),
                                                entry.column(),
                                                entry.visibility()))
                                .toList(),
                        1));
    }

    /// The functions of expressions that a relation calls. Null for any other.
    private Relation.@Nullable RowsFrom functions(Relation relation) {
        return switch (relation) {
            case Relation.RowsFrom calls -> calls;
            case Relation.TableFunction call when ComputedTables.isFunction(call.name(), binding) ->
                    new Relation.RowsFrom(
                            List.of(new Relation.DefinedCall(call, List.of())),
                            false,
                            call.position());
            default -> null;
        };
    }

    List<List<String>> qualifiers(TableName name) {
        return name.qualifiers(surroundings.database());
    }

    private static CoppiceException illegalFinal(Position position) {
        return position.error(
                ErrorCode.ILLEGAL_FINAL,
                "FINAL needs a table whose engine merges rows with equal keys, such as ReplacingMergeTree. Leave it out.");
    }

    private ScopedPlan named(TableName name, Reading reading, List<List<String>> qualifiers) {
        Optional<Surroundings.WithQuery> with =
                name.database() == null ? surroundings.withQuery(name.name()) : Optional.empty();
        if (with.isPresent()) {
            reading.requirePlain(name.position());
            return of(WithQueries.bind(with.get(), binding), qualifiers);
        }
        String database = name.databaseOr(surroundings.database());
        Environment.Stored found =
                ErrorPositions.at(name.position(), () -> binding.find(database, name));
        return filtered(stored(found, name, reading, qualifiers), name, qualifiers);
    }

    /// A table's rows that pass its entry in `additional_table_filters`, which may name it by its
    /// alias too.
    private ScopedPlan filtered(ScopedPlan rows, TableName name, List<List<String>> qualifiers) {
        Map<String, ExpressionSyntax> filters = surroundings.settings().tableFilters();
        ExpressionSyntax filter =
                filters.isEmpty()
                        ? null
                        : Stream.concat(qualifiers.stream(), qualifiers(name).stream())
                                .map(parts -> filters.get(String.join(".", parts)))
                                .filter(Objects::nonNull)
                                .findFirst()
                                .orElse(null);
        if (filter == null) {
            return rows;
        }
        Expression condition =
                new ExpressionBinder(binding, surroundings, rows.scope(), Map.of())
                        .condition(filter, "additional_table_filters");
        return new ScopedPlan(new Plan.Filter(rows.plan(), Conjuncts.of(condition)), rows.scope());
    }

    /// All that a table shows, for an [Enclosure].
    ScopedPlan whole(Environment.Stored found, TableName name, boolean isFinal) {
        return stored(found, name, new Reading(isFinal, false, null), qualifiers(name));
    }

    private ScopedPlan stored(
            Environment.Stored found,
            TableName name,
            Reading reading,
            List<List<String>> qualifiers) {
        Position at = name.position();
        return switch (found) {
            case Environment.StoredTable(Table table, TableTraits traits) -> {
                Table merged =
                        reading.isFinal || surroundings.settings().isFinal()
                                ? binding.asFinal(table)
                                : null;
                if (reading.needsFinal && merged == null) {
                    throw illegalFinal(at);
                }
                ScopedPlan rows =
                        traits.applyTo(
                                scan(merged == null ? table : merged, qualifiers),
                                qualifiers,
                                binding,
                                surroundings.settings());
                rows =
                        VirtualColumns.added(
                                rows,
                                mentioned,
                                name.databaseOr(surroundings.database()),
                                name,
                                traits,
                                qualifiers,
                                binding);
                yield Sampling.of(
                        rows,
                        reading.sample,
                        traits.samplingKey(),
                        reading.sample == null || isFiltered ? 0 : table.estimatedRows(),
                        qualifiers,
                        binding,
                        at);
            }
            case Environment.Merged merged ->
                    merged.traits()
                            .applyTo(
                                    MergedTables.of(
                                            merged,
                                            member ->
                                                    named(
                                                            member,
                                                            new Reading(
                                                                    reading.isFinal,
                                                                    false,
                                                                    reading.sample),
                                                            List.of()),
                                            qualifiers,
                                            binding,
                                            at),
                                    qualifiers,
                                    binding,
                                    surroundings.settings());
            case Environment.ProjectedTable projected -> {
                reading.requirePlain(at);
                yield project(projected, qualifiers);
            }
            case Environment.StoredView view -> {
                reading.requirePlain(at);
                yield of(view(view, name), qualifiers);
            }
        };
    }

    private Query view(Environment.StoredView view, TableName name) {
        try {
            Surroundings own = Surroundings.of(view.database(), surroundings.settings().inView());
            return binding.inView(
                    view.dialect(),
                    view.database(),
                    () -> QueryBinder.bind(Parser.query(view.query()), binding, own));
        } catch (CoppiceException failure) {
            // A view that reads itself would otherwise name itself a hundred times.
            throw failure.code() == ErrorCode.TOO_DEEP_SUBQUERIES
                    ? failure
                    : name.position()
                            .error(
                                    failure.code(),
                                    "Cannot read the view " + name + ". " + failure.getMessage());
        }
    }

    private ScopedPlan function(
            Relation.TableFunction function, Reading reading, List<List<String>> qualifiers) {
        String name = function.name();
        Position position = function.position();
        if (name.equalsIgnoreCase("pg_get_keywords") && function.arguments().isEmpty()) {
            return named(new TableName("pg_catalog", name, position), reading, qualifiers);
        }
        if (name.equalsIgnoreCase("changes") && calls.viewArguments(function).isEmpty()) {
            return of(
                    history.changes(
                            function,
                            (versions, table) -> stored(versions, table, Reading.PLAIN, List.of())),
                    qualifiers.isEmpty() ? List.of(List.of(name)) : qualifiers);
        }
        Map<String, Literal> arguments = calls.viewArguments(function);
        if (!arguments.isEmpty()) {
            TableName view = TableName.of(List.of(name.split("\\.", 2)), position, false);
            return binding.withViewArguments(
                    arguments,
                    () ->
                            named(
                                    view,
                                    reading,
                                    qualifiers.isEmpty() ? qualifiers(view) : qualifiers));
        }
        return stored(
                calls.table(function), new TableName(null, name, position), reading, qualifiers);
    }

    ScopedPlan scan(Table table, List<List<String>> qualifiers) {
        Map<Column, Integer> sources = new LinkedHashMap<>();
        List<Integer> key = table.uniqueKey();
        List<Scope.Entry> entries = new ArrayList<>();
        for (Table.TableColumn stored : table.columns()) {
            Column column = binding.column(stored.name(), stored.type());
            sources.put(column, sources.size());
            entries.add(
                    new Scope.Entry(
                            qualifiers,
                            stored.name(),
                            column,
                            stored.hidden() ? Scope.Visibility.HIDDEN : Scope.Visibility.NORMAL,
                            key.contains(entries.size())));
        }
        return new ScopedPlan(
                new Plan.Scan(table, List.copyOf(sources.keySet()), sources, List.of()),
                new Scope(entries, 1));
    }

    private ScopedPlan project(Environment.ProjectedTable table, List<List<String>> qualifiers) {
        Plan scan = scan(table.table(), qualifiers).plan();
        List<Assignment> assignments = new ArrayList<>();
        List<Scope.Entry> entries = new ArrayList<>();
        for (Environment.ProjectedTable.Output output : table.outputs()) {
            Column column = binding.column(output.name(), output.value().type());
            assignments.add(
                    new Assignment(
                            column,
                            output.value()
                                    .substitute(own ->
                                            scan.output().get(table.columns().indexOf(own)))));
            entries.add(
                    new Scope.Entry(
                            qualifiers,
                            output.name(),
                            column,
                            output.hidden() ? Scope.Visibility.HIDDEN : Scope.Visibility.NORMAL,
                            table.key().contains(output.name())));
        }
        return new ScopedPlan(new Plan.Project(scan, assignments), new Scope(entries, 1));
    }

    private ScopedPlan of(Query query, List<List<String>> qualifiers) {
        binding.heldQueries().mention(query.plan());
        List<Scope.Entry> entries = new ArrayList<>();
        for (Column column : query.plan().output()) {
            entries.add(
                    new Scope.Entry(
                            qualifiers,
                            query.names().get(entries.size()),
                            column,
                            Scope.Visibility.NORMAL));
        }
        return new ScopedPlan(query.plan(), new Scope(entries, 1));
    }
}
