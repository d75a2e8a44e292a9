package io.coppice.engine.property;

import io.coppice.engine.property.Term.AtRow;
import io.coppice.engine.property.Term.Constant;
import io.coppice.engine.property.Term.Filled;
import io.coppice.engine.property.Term.Read;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/// Makes well-typed expressions and predicates over [AwkwardRows] from the [Templates].
final class RandomTerms {
    private static final List<Family> SCALARS =
            List.of(
                    Family.INTEGER,
                    Family.INTEGER,
                    Family.INTEGER,
                    Family.INTEGER,
                    Family.FLOAT,
                    Family.FLOAT,
                    Family.DECIMAL,
                    Family.TEXT,
                    Family.TEXT,
                    Family.TEXT,
                    Family.DATE,
                    Family.DATE,
                    Family.TIME,
                    Family.TIME,
                    Family.UUID,
                    Family.IPV4,
                    Family.IPV6,
                    Family.ENUM);

    private final Random random;
    private final AwkwardRows rows;
    private final boolean sharedOnly;
    private List<Term> favourites = List.of();

    /// @param sharedOnly whether to keep to what means the same in ClickHouse
    RandomTerms(Random random, AwkwardRows rows, boolean sharedOnly) {
        this.random = random;
        this.rows = rows;
        this.sharedOnly = sharedOnly;
    }

    /// Makes predicates return often to these terms, such as a table's keys and indexes.
    void favour(List<Term> terms) {
        favourites = List.copyOf(terms);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    Family scalarFamily() {
        return pick(SCALARS);
    }

    /// A family for the keys of a join, an IN or a GROUP BY, where ClickHouse compares floats by
    /// their bits.
    Family keyFamily() {
        Family family = scalarFamily();
        return sharedOnly && family == Family.FLOAT ? Family.INTEGER : family;
    }

    /// Whether keys of two types of a family may meet. ClickHouse's IN cuts a decimal to its set's
    /// scale.
    boolean mayMix(Family family) {
        return !sharedOnly || family != Family.DECIMAL;
    }

    /// A condition for ON. ClickHouse's outer joins lose one that it can prove false, unless it is
    /// hidden.
    Term residual() {
        return sharedOnly ? new Filled("materialize({x})", List.of(predicate(1))) : predicate(1);
    }

    Term column(Family family) {
        return new Read(
                pick(rows.columns().stream().filter(column -> column.family() == family).toList()));
    }

    /// A term with at most `depth` calls on top of one another.
    Term term(Family family, int depth) {
        if (family == Family.CONDITION) {
            return predicate(depth);
        }
        return depth <= 0 || !Templates.SHARED.containsKey(family) || random.nextInt(4) == 0
                ? column(family)
                : call(family, depth);
    }

    Term predicate(int depth) {
        if (depth > 0 && random.nextInt(5) < 2) {
            return fill(
                    pick(
                            Templates.split(
                                    """
                                    ({condition} AND {condition}); ({condition} AND {condition}); ({condition} OR {condition})
                                    (NOT {condition}); (NOT ({condition} OR {condition})); (NOT ({condition} AND {condition}))
                                    ({condition} IS NULL); if({condition}, {condition}, {condition})\
                                    """)),
                    depth);
        }
        int choice = random.nextInt(40);
        if (choice == 0) {
            return column(Family.CONDITION);
        }
        if (choice < 15) {
            return call(Family.CONDITION, depth + 1);
        }
        boolean favoured = !favourites.isEmpty() && random.nextInt(3) == 0;
        return test(favoured ? pick(favourites) : term(scalarFamily(), depth));
    }

    /// Compares a term with values that it takes.
    private Term test(Term term) {
        return switch (random.nextInt(12)) {
            case 0 ->
                    new Filled(pick(List.of("({x} IS NULL)", "({x} IS NOT NULL)")), List.of(term));
            case 1, 2 ->
                    new Filled(
                            "({x} BETWEEN {x} AND {x})", List.of(term, sample(term), sample(term)));
            case 3 ->
                    new Filled(
                            sharedOnly
                                    ? "({x} = {x} OR {x} IS NULL)"
                                    : pick(
                                            List.of(
                                                    "({x} IN ({x}, {x}))",
                                                    "({x} NOT IN ({x}, {x}))")),
                            List.of(term, sample(term), sample(term)));
            case 4 -> new Filled("({x} = {x})", List.of(sample(term), term));
            default ->
                    new Filled(
                            "({x} {x} {x})", List.of(term, argument("relation", 0), sample(term)));
        };
    }

    private Term sample(Term term) {
        return new AtRow(term, rows, random.nextInt(rows.count()));
    }

    private Term call(Family family, int depth) {
        boolean own = !sharedOnly && random.nextInt(5) == 0;
        return fill(
                pick((own ? Templates.OWN : Templates.SHARED).getOrDefault(family, List.of())),
                depth);
    }

    Term fill(String template, int depth) {
        List<Term> arguments = new ArrayList<>();
        Term.HOLE
                .matcher(template)
                .results()
                .forEach(hole -> arguments.add(argument(hole.group(1), depth - 1)));
        return new Filled(template, arguments);
    }

    private Term argument(String hole, int depth) {
        List<String> constants = Templates.CONSTANTS.get(hole);
        if (constants != null) {
            return new Constant(pick(constants));
        }
        if (hole.equals("stored text")) {
            return column(Family.TEXT);
        }
        Family family =
                switch (hole) {
                    case "number" -> pick(List.of(Family.INTEGER, Family.FLOAT, Family.DECIMAL));
                    case "moment" -> pick(List.of(Family.DATE, Family.TIME));
                    default -> Family.valueOf(hole.toUpperCase(Locale.ROOT));
                };
        return term(family, depth);
    }
}
