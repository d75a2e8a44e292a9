package io.coppice.engine.statement;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.Progress;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.settings.ResultLimits;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.Results;
import io.coppice.formats.output.ResultWriter;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Writes a statement's result to its client, and counts the rows.
final class ClientResults implements Results {

    private final @Nullable Client client;
    private final Settings settings;
    private final QueryContext query;
    private long resultRows;
    private long writtenRows;
    private long resultBytes;
    private boolean cut;

    ClientResults(@Nullable Client client, Settings settings, QueryContext query) {
        this.client = client;
        this.settings = settings;
        this.query = query;
    }

    @Override
    public void answer(List<Field> fields, Consumer<Consumer<Batch>> producer) {
        answer(fields, false, false, producer, () -> -1);
    }

    /// @param hasTotals whether batches have one more column, which is 1 for the row of totals
    void answer(
            List<Field> fields,
            boolean hasTotals,
            boolean wantsExtremes,
            Consumer<Consumer<Batch>> producer,
            LongSupplier rowsBeforeLimit) {
        boolean exports =
                !requireNonNull(client).takesProvidedTypes()
                        && fields.stream()
                                .anyMatch(field -> field.type().holds(DataType::isProvided));
        List<Field> told =
                exports
                        ? fields.stream()
                                .map(field -> new Field(field.name(), field.type().exported()))
                                .toList()
                        : fields;
        Evaluator exporter = exports ? exporter(fields) : null;
        try {
            ResultWriter writer = client.result(told, settings.formats());
            UnaryOperator<Batch> exported =
                    batch -> exporter == null ? batch : exporter.evaluate(batch, Scratch.HEAP);
            ResultExtremes extremes = wantsExtremes ? new ResultExtremes(fields) : null;
            ResultLimits limits = settings.resultLimits();
            untilCut(
                    producer,
                    given -> {
                        Batch batch =
                                hasTotals
                                        ? new Batch(
                                                given.columns().subList(0, fields.size()),
                                                given.rows())
                                        : given;
                        if (hasTotals
                                && given.rows() > 0
                                && given.column(fields.size()).longs(Scratch.HEAP)[0] != 0) {
                            writer.append(ResultWriter.Appendix.TOTALS, exported.apply(batch));
                            return;
                        }
                        resultBytes += limits.bytes() == 0 ? 0 : batch.byteSize();
                        cut = !limits.admit(resultRows + batch.rows(), resultBytes);
                        resultRows += batch.rows();
                        if (extremes != null) {
                            extremes.add(batch);
                        }
                        writer.write(exported.apply(batch));
                    });
            if (extremes != null && resultRows > 0) {
                writer.append(ResultWriter.Appendix.EXTREMES, exported.apply(extremes.rows()));
            }
            writer.noteRowsBeforeLimit(rowsBeforeLimit);
            Progress progress = query.progress();
            writer.finish(progress.elapsed(), progress.rowsRead(), progress.bytesRead());
        } catch (Client.Enough _) {
            // The client has what it wanted.
        }
    }

    /// Hands the batches on, up to the one with which a limit ends the result.
    private void untilCut(Consumer<Consumer<Batch>> producer, Consumer<Batch> taker) {
        try {
            producer.accept(batch -> {
                taker.accept(batch);
                if (cut) {
                    throw new Client.Enough();
                }
            });
        } catch (Client.Enough enough) {
            if (!cut) {
                throw enough;
            }
        }
    }

    private Evaluator exporter(List<Field> fields) {
        List<Column> columns =
                IntStream.range(0, fields.size())
                        .mapToObj(i -> new Column(i, fields.get(i).name(), fields.get(i).type()))
                        .toList();
        return new Evaluator(
                columns.stream()
                        .map(column ->
                                Casts.assign(column, column.type().exported(), query.functions()))
                        .toList(),
                columns);
    }

    @Override
    public void countWritten(long rows) {
        writtenRows += rows;
    }

    Outcome outcome() {
        return new Outcome(query.progress(), resultRows, writtenRows, query.peakMemory());
    }

    /// For a statement whose commit has failed after all.
    void forgetWritten() {
        writtenRows = 0;
    }
}
