package io.coppice.engine.dml;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.file.BucketCall;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.spi.TableArguments;
import io.coppice.engine.statement.StatementContext;
import io.coppice.engine.statement.Structures;
import io.coppice.formats.input.RowConverter;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.file.FileErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// `INSERT INTO FUNCTION file(...)` and `s3(...)`, and `null(...)`, which discards the rows.
final class FunctionInserts {
    private FunctionInserts() {}

    static void run(Statement.InsertIntoFunction insert, StatementContext context) {
        Relation.TableFunction target = insert.target();
        boolean discards = target.name().equalsIgnoreCase("null");
        boolean uploads = target.name().equalsIgnoreCase("s3");
        if (!discards && !uploads && !target.name().equalsIgnoreCase("file")) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "INSERT INTO FUNCTION takes file(), s3() or null(), not "
                            + target.name()
                            + "()");
        }
        List<Literal> values =
                target.arguments().stream()
                        .map(argument ->
                                argument instanceof ExpressionSyntax.Name word
                                        ? Literal.of(word.last())
                                        : context.binder().constant(argument))
                        .toList();
        if (uploads) {
            upload(insert, BucketCall.of(values, context), context);
            return;
        }
        if (insert.partitionBy() != null) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED, "Only INSERT INTO FUNCTION s3() takes PARTITION BY");
        }
        if (discards) {
            List<String> arguments = TableArguments.strings(values, 0, 1, "null([structure])");
            Rows rows = rows(insert, optional(arguments, 0), context);
            context.results().countWritten(rows.stream((_, _) -> {}, context));
            return;
        }
        context.rights().require(Right.FILE, null);
        context.refuseInBlock("Writing a file");
        List<String> arguments =
                TableArguments.strings(values, 1, 3, "file(path [, format [, structure]])");
        Rows rows = rows(insert, optional(arguments, 2), context);
        try (ResultFile file =
                ResultFile.local(
                        arguments.getFirst(), optional(arguments, 1), rows.fields, context)) {
            long count = rows.stream((batch, _) -> file.write(batch), context);
            file.commit();
            context.results().countWritten(count);
        } catch (IOException | UncheckedIOException | InvalidPathException failure) {
            throw new CoppiceException(
                    FileErrors.isLackOfSpace(failure)
                            ? ErrorCode.NOT_ENOUGH_SPACE
                            : ErrorCode.CANNOT_OPEN_FILE,
                    "Cannot write "
                            + arguments.getFirst()
                            + ": "
                            + (failure instanceof UncheckedIOException unchecked
                                            ? requireNonNull(unchecked.getCause())
                                            : failure)
                                    .getMessage(),
                    failure);
        }
    }

    private static void upload(
            Statement.InsertIntoFunction insert, BucketCall call, StatementContext context) {
        context.refuseInBlock("Writing to a bucket");
        Rows rows = rows(insert, call.structure(), context);
        ExpressionSyntax key = insert.partitionBy();
        Rows sorted =
                key == null
                        ? rows
                        : new Rows(
                                BucketExport.byPartition(rows.plan, rows.fields, key, context),
                                rows.fields);
        try (BucketExport export = new BucketExport(call, key != null, rows.fields, context)) {
            long count = sorted.stream(export::write, context);
            export.commit();
            context.results().countWritten(count);
        } catch (IOException failure) {
            throw call.failed("write", failure);
        } catch (UncheckedIOException failure) {
            throw call.failed("write", requireNonNull(failure.getCause()));
        }
    }

    private static @Nullable String optional(List<String> arguments, int place) {
        return place >= arguments.size() || arguments.get(place).equalsIgnoreCase("auto")
                ? null
                : arguments.get(place);
    }

    private static Rows rows(
            Statement.InsertIntoFunction insert,
            @Nullable String structure,
            StatementContext context) {
        List<Field> fields = structure == null ? null : Structures.of(structure);
        QuerySyntax syntax = insert.query();
        Binder binder = context.binder();
        if (syntax == null) {
            if (fields == null) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "To insert data, give the function a structure such as 'id UInt32, name String'");
            }
            binder = new InsertedData(fields, insert.format(), context).binder();
            syntax = Parser.query("SELECT * FROM input()");
        }
        Query query = binder.plan(context.settings().cut(syntax));
        if (fields != null && fields.size() != query.fields().size()) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The query gives "
                            + query.fields().size()
                            + " columns, but the structure has "
                            + fields.size());
        }
        return new Rows(query.plan(), fields == null ? query.fields() : fields);
    }

    /// A query's rows, which are converted to these fields. One more column may follow those.
    private record Rows(Plan plan, List<Field> fields) {
        /// Hands them over with that column, and returns their number.
        long stream(BiConsumer<Batch, @Nullable Vector> taker, StatementContext context) {
            List<Column> targets =
                    IntStream.range(0, fields.size())
                            .mapToObj(
                                    i -> new Column(i, fields.get(i).name(), fields.get(i).type()))
                            .toList();
            RowConverter converter =
                    new RowConverter(
                            plan.output().subList(0, fields.size()),
                            targets,
                            context.settings().formats().nullAsDefault(),
                            context.functionContext());
            AtomicLong count = new AtomicLong();
            new Executor(context.query())
                    .stream(
                            plan,
                            batch -> {
                                Batch own =
                                        new Batch(
                                                batch.columns().subList(0, fields.size()),
                                                batch.rows());
                                taker.accept(
                                        converter.convert(own, Scratch.HEAP).batch(),
                                        batch.columns().size() > fields.size()
                                                ? batch.columns().getLast()
                                                : null);
                                count.addAndGet(batch.rows());
                            });
            return count.get();
        }
    }
}
