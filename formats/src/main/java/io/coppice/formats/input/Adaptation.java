package io.coppice.formats.input;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Column;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.text.TextDialect;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/// Fits the columns of an input that states its own types to the columns that are wanted: by name,
/// and with the conversions of an INSERT. Any thread may use it.
final class Adaptation {
    private final String name;
    private final FormatSettings settings;
    private final List<Field> wanted;
    private final List<Integer> needed = new ArrayList<>();
    private final List<Column> sources = new ArrayList<>();
    private final List<Column> targets = new ArrayList<>();

    private final List<Reshaping> shapes = new ArrayList<>();
    private final List<DataType> givenTypes = new ArrayList<>();

    /// @param allNull tells the given columns that are known to have no value, and so fit any type
    Adaptation(
            String name,
            List<Field> given,
            IntPredicate allNull,
            ColumnMatcher matcher,
            FormatSettings settings) {
        this.name = name;
        this.settings = settings;
        wanted = matcher.wantedFields();
        List<Integer> places = matcher.targets(given.stream().map(Field::name).toList(), name);
        for (int i = 0; i < given.size(); i++) {
            int place = places.get(i);
            if (place >= 0) {
                needed.add(i);
                Field field = given.get(i);
                DataType target = wanted.get(place).type();
                Reshaping shape =
                        field.type().kind() != target.kind() && allNull.test(i)
                                ? Reshaping.nulls(target)
                                : Reshaping.of(
                                        field.type(),
                                        target,
                                        problem -> {
                                            if (matcher.refusesUnknowns()) {
                                                throw TextDialect.error(
                                                        name,
                                                        "column " + field.name(),
                                                        problem + ColumnMatcher.SKIP_ADVICE);
                                            }
                                        },
                                        settings.nullAsDefault(wanted.get(place).name()));
                shapes.add(shape);
                givenTypes.add(field.type());
                sources.add(new Column(i, field.name(), shape.type()));
                targets.add(new Column(place, wanted.get(place).name(), wanted.get(place).type()));
            }
        }
    }

    /// The given columns that [#apply] takes, in rising order.
    List<Integer> needed() {
        return needed;
    }

    /// The bounds of a wanted column, as far as they carry over from those of the given columns.
    Bounds bounds(int place, IntFunction<Bounds> given) {
        DataType type = wanted.get(place).type();
        for (int i = 0; i < targets.size(); i++) {
            if (targets.get(i).id() == place && givenTypes.get(i).bare().equals(type.bare())) {
                Bounds bounds = given.apply(sources.get(i).id());
                return bounds.mayBeNull() && !type.nullable() ? Bounds.unknown(type) : bounds;
            }
        }
        return Bounds.unknown(type);
    }

    /// For one thread.
    RowConverter newConverter() {
        try {
            return new RowConverter(
                    sources,
                    targets,
                    settings::nullAsDefault,
                    FunctionContext.inZone(settings.zone()));
        } catch (CoppiceException refused) {
            throw placed(refused);
        }
    }

    private CoppiceException placed(CoppiceException refused) {
        return new CoppiceException(refused.code(), name + ": " + refused.getMessage(), refused);
    }

    ParsedRows apply(Batch batch, Scratch scratch) {
        return apply(batch, newConverter(), scratch);
    }

    ParsedRows apply(Batch batch, RowConverter converter, Scratch scratch) {
        ParsedRows converted;
        try {
            converted =
                    converter.convert(
                            new Batch(
                                    IntStream.range(0, shapes.size())
                                            .mapToObj(i ->
                                                    shapes.get(i)
                                                            .arrange()
                                                            .apply(batch.column(i), scratch))
                                            .toList(),
                                    batch.rows()),
                            scratch);
        } catch (CoppiceException refused) {
            throw placed(refused);
        }
        Vector[] columns = new Vector[wanted.size()];
        BitSet[] omitted = new BitSet[wanted.size()];
        for (int i = 0; i < targets.size(); i++) {
            columns[targets.get(i).id()] = converted.batch().column(i);
            omitted[targets.get(i).id()] = converted.omitted().get(i);
        }
        for (int i = 0; i < columns.length; i++) {
            if (columns[i] == null) {
                columns[i] = Vectors.defaults(wanted.get(i).type(), batch.rows(), scratch);
                omitted[i] = new BitSet();
                omitted[i].set(0, batch.rows());
            }
        }
        return new ParsedRows(new Batch(List.of(columns), batch.rows()), List.of(omitted));
    }
}
