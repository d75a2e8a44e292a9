package io.coppice.engine.advise;

import static java.util.Objects.requireNonNull;

import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/// Finds the candidates that read least.
///
/// It tries each term alone; each pair of the costliest in both orders, and with the first made
/// coarser; Hilbert curves through those; and each kind of index. The best linear key then takes on
/// one more term for as long as that helps.
final class Search {
    private static final int PAIRED_TERMS = 3;
    private static final int MOST_KEY_PARTS = 4;

    /// What one more part of a key must save.
    private static final double PRICE_OF_INTRICACY = 0.03;

    /// A trial's order, sort buffers and keys, for each sampled row.
    private static final int TRIAL_BYTES_A_ROW = 48;

    private final Layouts layouts;
    private final Workload workload;
    private final Sample sample;
    private final QueryContext context;
    private final Sieves sieves;

    /// A candidate, with what one run of each access would read, and all runs together.
    record Forecast(Candidate candidate, List<Double> rows, long total) {
        double price() {
            return (double) (total + 1) * (1 + PRICE_OF_INTRICACY * candidate.intricacy());
        }
    }

    Search(Layouts layouts, Workload workload, Sample sample, QueryContext context) {
        this.layouts = layouts;
        this.workload = workload;
        this.sample = sample;
        this.context = context;
        sieves = new Sieves(sample, layouts.table());
    }

    /// The candidates, the best first.
    List<Forecast> run() {
        List<Term> terms = Term.of(workload, layouts);
        List<Forecast> tried = new ArrayList<>();
        if (layouts.canReorder()) {
            tried.addAll(keys(terms.stream().filter(Term::isScalar).toList()));
        }
        for (Term term : terms) {
            for (Candidate candidate : layouts.indexes(term)) {
                context.checkAlive();
                tried.add(
                        forecast(
                                candidate,
                                access ->
                                        sieves.rowsRead(
                                                access,
                                                (double) access.rowsNow(),
                                                List.of(candidate.schema().indexes().getLast()))));
            }
        }
        tried.sort(Comparator.comparingDouble(Forecast::price));
        return tried;
    }

    private List<Forecast> keys(List<Term> terms) {
        Map<Candidate, List<String>> linear = new LinkedHashMap<>();
        for (List<String> key : linearKeys(terms)) {
            layouts.linear(key).ifPresent(candidate -> linear.put(candidate, key));
        }
        List<Candidate> first = new ArrayList<>(linear.keySet());
        layouts.merged().ifPresent(first::add);
        curves(Term.independent(terms).stream().map(Term::sql).toList())
                .forEach(axes -> layouts.hilbert(axes).ifPresent(first::add));
        List<Forecast> tried = new ArrayList<>(tryAll(first));
        for (int parts = 2; parts < MOST_KEY_PARTS; parts++) {
            Forecast best =
                    tried.stream()
                            .filter(each -> linear.containsKey(each.candidate))
                            .min(Comparator.comparingDouble(Forecast::price))
                            .orElse(null);
            if (best == null) {
                break;
            }
            List<String> start = requireNonNull(linear.get(best.candidate));
            List<Candidate> longer = new ArrayList<>();
            for (Term term : Term.independent(terms)) {
                List<String> key = Stream.concat(start.stream(), Stream.of(term.sql())).toList();
                if (!start.contains(term.sql()) && !linear.containsValue(key)) {
                    layouts.linear(key)
                            .ifPresent(candidate -> {
                                linear.put(candidate, key);
                                longer.add(candidate);
                            });
                }
            }
            tryAll(longer).stream().filter(each -> each.price() < best.price()).forEach(tried::add);
        }
        return tried;
    }

    private List<List<String>> linearKeys(List<Term> terms) {
        List<List<String>> keys = new ArrayList<>();
        terms.forEach(term -> keys.add(List.of(term.sql())));
        List<Term> paired = Term.independent(terms).stream().limit(PAIRED_TERMS).toList();
        double pieces =
                Math.sqrt(
                        (double) layouts.table().liveRows()
                                / layouts.table().schema().granularity());
        for (Term leader : paired) {
            List<String> forms =
                    Stream.concat(Stream.of(leader.sql()), leader.coarser(sample, pieces).stream())
                            .toList();
            for (Term follower : paired) {
                if (!follower.equals(leader)) {
                    forms.forEach(form -> keys.add(List.of(form, follower.sql())));
                }
            }
        }
        return keys;
    }

    private static List<List<String>> curves(List<String> terms) {
        List<List<String>> curves = new ArrayList<>();
        for (int second = 1; second < Math.min(terms.size(), PAIRED_TERMS); second++) {
            for (int first = 0; first < second; first++) {
                curves.add(List.of(terms.get(first), terms.get(second)));
            }
        }
        for (int axes = 3; axes <= Math.min(terms.size(), MOST_KEY_PARTS); axes++) {
            curves.add(terms.subList(0, axes));
        }
        return curves;
    }

    private List<Forecast> tryAll(List<Candidate> candidates) {
        Forecast[] forecasts = new Forecast[candidates.size()];
        context.forEach(
                forecasts.length,
                i -> {
                    try (Reservation memory =
                            new Reservation(context.memory(), "The advisor's trial of a key")) {
                        memory.update((long) TRIAL_BYTES_A_ROW * sample.size() + sample.byteSize());
                        TableSchema schema = candidates.get(i).schema();
                        Trial trial = new Trial(sample, schema);
                        forecasts[i] =
                                forecast(
                                        candidates.get(i),
                                        access ->
                                                sieves.rowsRead(
                                                        access,
                                                        trial.rowsRead(access),
                                                        schema.indexes()));
                    }
                });
        return List.of(forecasts);
    }

    private Forecast forecast(Candidate candidate, ToDoubleFunction<Access> rowsRead) {
        List<Double> rows = new ArrayList<>();
        double total = 0;
        for (Access access : workload.accesses()) {
            context.checkAlive();
            rows.add(rowsRead.applyAsDouble(access));
            total += access.runs() * rows.getLast();
        }
        return new Forecast(candidate, rows, Math.round(total));
    }
}
