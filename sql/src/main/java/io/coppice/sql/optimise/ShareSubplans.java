package io.coppice.sql.optimise;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.SharedPlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/// Runs equal subplans once, where that is cheaper than a copy for each with its own filters and
/// columns.
///
/// ```sql
/// WITH g AS (SELECT k, sum(x) AS s FROM t GROUP BY k)
/// SELECT * FROM g AS a JOIN g AS b ON a.k = b.k + 1 WHERE a.s > 0
/// ```
///
/// The shared plan gives the rows and columns that any of its readers wants. The largest repeats
/// are decided first, since the filters that they pass on decide about those inside them.
final class ShareSubplans {
    /// Sharing must save this much, since it loses what each reader learns at run time.
    private static final double MOST_COST = 0.8;

    /// Bounds the time of planning. Further repeats stay copies.
    private static final int MOST_TRIALS = 100;

    private final FunctionContext context;
    private final PushPredicates pusher;
    private final UnaryOperator<Plan> otherRewrites;

    /// The query, and then the plans that it shares. Each reads only later ones.
    private final List<Plan> parts = new ArrayList<>();

    /// For a shared shape, its place among the parts.
    private final Map<Integer, Integer> places = new HashMap<>();

    /// For a shared shape, which columns of the repeat the part gives.
    private final Map<Integer, List<Integer>> kept = new HashMap<>();

    private int trials;

    /// What one reader wants of a repeat.
    ///
    /// @param conjuncts over the columns of the first mention
    private record Demand(List<Expression> conjuncts, List<Column> columns) {}

    /// @param otherRewrites those that follow [PushPredicates]
    ShareSubplans(FunctionContext context, UnaryOperator<Plan> otherRewrites) {
        this.context = context;
        this.pusher = new PushPredicates(context);
        this.otherRewrites = otherRewrites;
    }

    /// The fully optimised plan.
    Plan apply(Plan bound) {
        parts.add(pusher.apply(Repeats.marked(bound)));
        for (int shape = nextShape(); shape >= 0; shape = nextShape()) {
            decide(shape);
        }
        Map<Integer, SharedPlan> shared = new HashMap<>();
        for (int place = parts.size() - 1; place > 0; place--) {
            shared.put(place, SharedDescription.share(finish(parts.get(place), shared)));
        }
        return finish(parts.getFirst(), shared);
    }

    /// The undecided shape that is inside no other, or -1. A plan's number is above its inputs'.
    private int nextShape() {
        return parts.stream()
                .flatMap(part -> Plans.scans(part).stream())
                .mapToInt(ShareSubplans::shape)
                .filter(shape -> !places.containsKey(shape))
                .max()
                .orElse(-1);
    }

    private static int shape(Plan.Scan scan) {
        return scan.table() instanceof Repeats.Mention mention ? mention.shape : -1;
    }

    private static Plan body(Plan.Scan scan) {
        return ((Repeats.Mention) scan.table()).plan;
    }

    private void decide(int shape) {
        parts.replaceAll(PruneColumns::apply);
        List<Plan.Scan> readers =
                parts.stream()
                        .flatMap(part -> Plans.scans(part).stream())
                        .filter(scan -> shape(scan) == shape)
                        .toList();
        if (readers.size() > 1 && trials < MOST_TRIALS) {
            Plan body = body(readers.getFirst());
            List<Demand> demands = readers.stream().map(reader -> demand(reader, body)).toList();
            List<Expression> common = common(demands);
            Demand all = together(demands, common, body);
            if (paysToShare(body, demands, all)) {
                places.put(shape, parts.size());
                kept.put(shape, all.columns.stream().map(body.output()::indexOf).toList());
                replace(shape, reader -> without(common, reader, body));
                parts.add(meeting(all, body));
                return;
            }
        }
        replace(shape, this::copy);
    }

    private void replace(int shape, Function<Plan.Scan, Plan> replacement) {
        parts.replaceAll(part ->
                Plans.replaceScans(
                        part, scan -> shape(scan) == shape ? replacement.apply(scan) : scan));
    }

    private Plan copy(Plan.Scan reader) {
        return meeting(new Demand(reader.conjuncts(), reader.output()), body(reader));
    }

    private Plan meeting(Demand demand, Plan body) {
        return Plan.Project.keeping(pusher.push(body, demand.conjuncts), demand.columns);
    }

    private static Demand demand(Plan.Scan reader, Plan body) {
        List<Column> columns = body.output();
        Function<Column, Column> restated =
                column -> columns.get(requireNonNull(reader.sources().get(column)));
        return new Demand(
                reader.conjuncts().stream()
                        .map(conjunct -> conjunct.substitute(restated::apply))
                        .toList(),
                reader.output().stream().map(restated).toList());
    }

    private static List<Expression> common(List<Demand> demands) {
        return demands.getFirst().conjuncts.stream()
                .filter(conjunct ->
                        conjunct.movable()
                                && demands.stream()
                                        .allMatch(demand -> demand.conjuncts.contains(conjunct)))
                .toList();
    }

    /// The reader without the conjuncts that the shared plan applies.
    private static Plan without(List<Expression> common, Plan.Scan reader, Plan body) {
        List<Expression> restated = demand(reader, body).conjuncts;
        List<Expression> own =
                IntStream.range(0, restated.size())
                        .filter(i -> !common.contains(restated.get(i)))
                        .mapToObj(reader.conjuncts()::get)
                        .toList();
        return new Plan.Scan(reader.table(), reader.output(), reader.sources(), own);
    }

    private Demand together(List<Demand> demands, List<Expression> common, Plan body) {
        Set<Column> read = new HashSet<>();
        Set<Expression> alternatives = new LinkedHashSet<>();
        for (Demand demand : demands) {
            List<Expression> own =
                    demand.conjuncts.stream()
                            .filter(conjunct -> !common.contains(conjunct))
                            .toList();
            read.addAll(demand.columns);
            read.addAll(Rewrites.columns(own));
            alternatives.add(
                    requireNonNullElse(
                            Conjuncts.and(
                                    own.stream().filter(Expression::movable).toList(), context),
                            Literal.of(true)));
        }
        List<Expression> any =
                alternatives.contains(Literal.of(true))
                        ? List.of()
                        : Conjuncts.of(Conjuncts.connect("or", List.copyOf(alternatives), context));
        return new Demand(
                Plans.concat(common, any), body.output().stream().filter(read::contains).toList());
    }

    private boolean paysToShare(Plan body, List<Demand> demands, Demand all) {
        Map<Demand, Plan> copies = new HashMap<>();
        Function<Demand, Plan> trial =
                demand -> copies.computeIfAbsent(demand, _ -> trial(demand, body));
        Plan shared = trial.apply(all);
        Costs costs = new Costs();
        double apart = demands.stream().map(trial).mapToDouble(costs::of).sum();
        return costs.of(shared) + costs.ofHolding(shared, demands.size()) < MOST_COST * apart
                && !mayAddError(body, all, demands);
    }

    /// One reader's column must not fail on rows that only another wants. It cannot if all want the
    /// same rows, or if one wants them all, and with everything that can throw.
    private boolean mayAddError(Plan body, Demand all, List<Demand> demands) {
        Predicate<Demand> wantsAllRows =
                demand -> Set.copyOf(demand.conjuncts).equals(Set.copyOf(all.conjuncts));
        Set<Call> risks = throwingCalls(all, body);
        return !risks.isEmpty()
                && demands.stream().map(Demand::conjuncts).distinct().count() > 1
                && demands.stream()
                        .filter(wantsAllRows)
                        .noneMatch(demand -> throwingCalls(demand, body).containsAll(risks));
    }

    private Set<Call> throwingCalls(Demand demand, Plan body) {
        Plan plan = PruneColumns.apply(withCopies(meeting(demand, body)));
        Set<Call> calls = new HashSet<>();
        Deque<Expression> open = new ArrayDeque<>();
        Plans.forEachOperator(plan, operator -> open.addAll(operator.expressions()));
        while (!open.isEmpty()) {
            if (open.pop() instanceof Call call && call.mayThrow() && calls.add(call)) {
                open.addAll(call.arguments());
            }
        }
        calls.removeIf(call -> !call.implementation().mayThrow());
        return calls;
    }

    /// A repeat, optimised by itself and with nothing shared inside it.
    private Plan trial(Demand demand, Plan body) {
        trials++;
        return otherRewrites.apply(withCopies(meeting(demand, body)));
    }

    private Plan withCopies(Plan plan) {
        return Plans.replaceScans(plan, scan -> shape(scan) < 0 ? scan : withCopies(copy(scan)));
    }

    private Plan finish(Plan part, Map<Integer, SharedPlan> shared) {
        return otherRewrites.apply(
                places.isEmpty()
                        ? part
                        : Plans.replaceScans(
                                part, scan -> shape(scan) < 0 ? scan : reading(scan, shared)));
    }

    private Plan reading(Plan.Scan reader, Map<Integer, SharedPlan> shared) {
        List<Integer> given = requireNonNull(kept.get(shape(reader)));
        Map<Column, Integer> sources = new LinkedHashMap<>();
        for (Column column :
                Plans.concat(reader.output(), List.copyOf(Rewrites.columns(reader.conjuncts())))) {
            sources.put(column, given.indexOf(reader.sources().get(column)));
        }
        return new Plan.Scan(
                requireNonNull(shared.get(places.get(shape(reader)))),
                reader.output(),
                sources,
                reader.conjuncts());
    }
}
