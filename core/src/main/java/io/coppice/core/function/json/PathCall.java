package io.coppice.core.function.json;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Lattice;
import io.coppice.core.bounds.PathBounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.ValueForm;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.Pieces;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.ShreddedDocuments;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// The kernel and the bounds rule of a function of the value at one path of a document.
///
/// The function is given as an expression of that value's JSON text, and as quicker ones for some
/// [forms][ValueForm]. So `doc.id::Int64` is, for an integer, that integer. Over a part's documents
/// those run on the path's own streams, and the one evaluator bounds them by those streams'
/// statistics.
public final class PathCall {
    /// What the expression for a value's text is over.
    public static final Column TEXT = new Column(0, "json", DataType.STRING);

    private static final int COST = 10;

    private final DocumentPath path;
    private final DataType type;
    private final Literal absent;
    private final Case ofText;
    private final Map<ValueForm, Case> cases = new EnumMap<>(ValueForm.class);
    private final Map<ValueForm, UnaryOperator<Bounds>> rules = new EnumMap<>(ValueForm.class);

    /// An expression of one column, with each thread's means to run it and to bound it.
    private record Case(ThreadLocal<Evaluator> evaluator, ThreadLocal<BoundsEvaluator> bounder) {
        Case(Column input, Expression result) {
            this(
                    ThreadLocal.withInitial(() -> new Evaluator(List.of(result), List.of(input))),
                    ThreadLocal.withInitial(() -> new BoundsEvaluator(result, List.of())));
        }

        /// Runs it once for each distinct code, where the evaluator would run it for each row.
        Vector applyToDistinct(DictionaryVector coded, Scratch scratch) {
            int[] places = Vectors.zeros(coded.dictionary().size(), scratch);
            int[] used = scratch.ints(coded.size());
            int[] codes = scratch.ints(coded.size());
            int count = 0;
            for (int row = 0; row < coded.size(); row++) {
                int code = coded.codes()[row];
                if (places[code] == 0) {
                    used[count] = code;
                    places[code] = ++count;
                }
                codes[row] = places[code] - 1;
            }
            return apply(coded.dictionary().gather(used, count, scratch), scratch)
                    .gather(codes, coded.size(), scratch);
        }

        Vector apply(Vector values, Scratch scratch) {
            return evaluator.get().evaluate(_ -> values, values.size(), scratch).column(0);
        }
    }

    /// @param absent the result where there is no value, which has the call's type
    /// @param ofText the result as an expression of [#TEXT]
    public PathCall(DocumentPath path, Literal absent, Expression ofText) {
        this.path = path;
        this.type = absent.type();
        this.absent = absent;
        this.ofText = new Case(TEXT, ofText);
        cases.put(ValueForm.OTHER, this.ofText);
        with(ValueForm.INTEGER, value -> ofText.substitute(_ -> printed(value)));
        withStrings(value -> ofText.substitute(_ -> printed(value)));
    }

    /// The JSON text of an integer or of a string's content.
    private static Expression printed(Column value) {
        Kernel kernel =
                (arguments, rows, scratch) -> {
                    if (value.type().isInteger()) {
                        long[] integers = arguments[0].longs(scratch);
                        return RowKernels.text(
                                rows,
                                12L * rows,
                                scratch,
                                (row, out) -> NumberPrinter.signed(out, integers[row]));
                    }
                    Texts strings = Texts.of(arguments[0], scratch);
                    return RowKernels.text(
                            rows,
                            strings.totalLength(rows) + 2L * rows,
                            scratch,
                            (row, out) -> {
                                strings.appendTo(out.append('"'), row);
                                out.append('"');
                            });
                };
        return new Call(
                "_jsonText",
                List.of(value),
                DataType.STRING,
                new Implementation(
                        kernel,
                        BoundsRule.UNKNOWN,
                        Implementation.Form.STRICT,
                        false,
                        true,
                        COST,
                        null,
                        null));
    }

    /// A kernel of JSON text, as an expression of [#TEXT].
    public static Expression ofText(DataType type, boolean mayThrow, Kernel kernel) {
        return new Call(
                "_jsonValue",
                List.of(TEXT),
                type,
                new Implementation(
                        kernel,
                        BoundsRule.UNKNOWN,
                        Implementation.Form.STRICT,
                        mayThrow,
                        true,
                        5 * COST,
                        null,
                        null));
    }

    /// Adds a quicker expression for a form, which must give what that for its text does.
    ///
    /// @param result answers `null` if it has none
    public PathCall with(ValueForm form, Function<Column, @Nullable Expression> result) {
        Column value =
                new Column(
                        0,
                        "value",
                        form == ValueForm.INTEGER
                                ? DataType.INT64
                                : form == ValueForm.FLOAT ? DataType.FLOAT64 : DataType.STRING);
        Expression expression = result.apply(value);
        if (expression != null) {
            cases.put(form, new Case(value, expression));
        }
        return this;
    }

    /// Adds one expression for the content of all strings without escapes.
    public PathCall withStrings(Function<Column, @Nullable Expression> result) {
        return with(ValueForm.STRING, result).with(ValueForm.TIME, result);
    }

    /// Bounds the results for a form by a rule of its values' bounds, where no expression can.
    public PathCall boundedBy(ValueForm form, UnaryOperator<Bounds> rule) {
        rules.put(form, rule);
        return this;
    }

    /// Makes the result the same for all values.
    public PathCall withLeaves(Literal result) {
        for (ValueForm form : ValueForm.ALL) {
            with(form, _ -> result);
        }
        return this;
    }

    /// Completes a call whose first argument is the document.
    public Expression bind(CallSite.Result result) {
        return bind(result, overText());
    }

    /// The kernel for documents that are just text.
    public Kernel overText() {
        return (arguments, rows, scratch) ->
                fromTexts(
                        ShreddedDocuments.textsAt(
                                path, arguments[0].asBytes(scratch), false, scratch),
                        rows,
                        scratch);
    }

    /// The same for a call that has a kernel of its own.
    ///
    /// @param plain the call's kernel for documents that are just text
    public Expression bind(CallSite.Result result, Kernel plain) {
        return result.costs(COST)
                .computes((arguments, rows, scratch) -> {
                    ShreddedDocuments documents = ShreddedDocuments.of(arguments[0]);
                    if (documents == null) {
                        return plain.apply(arguments, rows, scratch);
                    }
                    Map<ValueForm, Vector> values = documents.values(path, cases.keySet(), scratch);
                    return values == null
                            ? fromTexts(documents.texts(path, scratch), rows, scratch)
                            : fromForms(values, rows, scratch);
                })
                .bounds(this::bounds);
    }

    private Vector fromTexts(Vector texts, int rows, Scratch scratch) {
        return fromForms(Map.of(ValueForm.OTHER, texts), rows, scratch);
    }

    private Vector fromForms(Map<ValueForm, Vector> forms, int rows, Scratch scratch) {
        Pieces pieces = null;
        for (Map.Entry<ValueForm, Vector> form : forms.entrySet()) {
            Vector values = form.getValue();
            Case chosen = requireNonNull(cases.get(form.getKey()));
            int count = rows - values.nullCount();
            if (count == rows) {
                return apply(
                        chosen,
                        values.validity() == null ? values : values.withValidity(null, scratch),
                        scratch);
            }
            if (count > 0) {
                int[] places = scratch.ints(count + Long.SIZE);
                Bits.positions(requireNonNull(values.validity()), rows, places);
                Vector results =
                        apply(
                                chosen,
                                values.gather(places, count, scratch).withValidity(null, scratch),
                                scratch);
                if (forms.size() == 1 && absent.isNull() && !type.isComposite()) {
                    return Vectors.scatter(results, places, rows, scratch);
                }
                pieces = pieces != null ? pieces : new Pieces(type, rows, absent.value(), scratch);
                pieces.add(places, results);
            }
        }
        return pieces == null ? Vectors.repeat(absent.value(), rows, scratch) : pieces.build();
    }

    private Vector apply(Case chosen, Vector values, Scratch scratch) {
        return type.isComposite()
                        && values instanceof DictionaryVector coded
                        && coded.dictionary().size() <= 16L * coded.size()
                ? chosen.applyToDistinct(coded, scratch)
                : chosen.apply(values, scratch);
    }

    /// Each document has one of the forms at the path, or nothing. So the results lie in the union
    /// of those for each.
    private Bounds bounds(Bounds[] arguments) {
        Probe documents = arguments[0].probe();
        PathBounds known = documents == null ? null : documents.at(path);
        if (known == null) {
            return Bounds.unknown(type);
        }
        Bounds all =
                known.mayBeAbsent()
                        ? Ranges.exactly(type, absent.value())
                        : Bounds.of(Range.NONE, false);
        for (Map.Entry<ValueForm, Bounds> form : known.forms().entrySet()) {
            Case chosen = cases.get(form.getKey());
            Bounds values = chosen == null ? Rules.ANY_VALUE : form.getValue();
            UnaryOperator<Bounds> rule =
                    form.getValue().range() instanceof Range.Any ? null : rules.get(form.getKey());
            all =
                    Lattice.union(
                            type,
                            all,
                            rule != null
                                    ? rule.apply(form.getValue())
                                    : (chosen == null ? ofText : chosen)
                                            .bounder
                                            .get()
                                            .bounds(_ -> values));
        }
        return all;
    }
}
