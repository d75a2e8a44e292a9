package io.coppice.engine.dml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.file.BucketCall;
import io.coppice.engine.file.HiveFolders;
import io.coppice.engine.statement.StatementContext;
import io.coppice.io.s3.Bucket;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.syntax.ExpressionSyntax;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The objects that `INSERT INTO FUNCTION s3(...)` writes: one, or one for each value of PARTITION
/// BY. The rows come sorted by that value, so only one object is open at a time.
final class BucketExport implements AutoCloseable {
    static final String PLACEHOLDER = "{_partition_id}";

    private final BucketCall call;
    private final Bucket bucket;
    private final List<Field> fields;
    private final StatementContext context;
    private @Nullable ResultFile file;
    private @Nullable String partition;

    BucketExport(BucketCall call, boolean partitioned, List<Field> fields, StatementContext context)
            throws IOException {
        if (partitioned != call.address().key().contains(PLACEHOLDER)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "PARTITION BY and "
                            + PLACEHOLDER
                            + " in the URL go together. Give both, or neither");
        }
        this.call = call;
        this.fields = fields;
        this.context = context;
        bucket = call.open(context);
        if (!partitioned) {
            file =
                    ResultFile.inBucket(
                            bucket, call.address().key(), call.format(), fields, context);
        }
    }

    /// The rows of a plan, with the text of their partition as one more column, and sorted by it.
    ///
    /// @param fields the names and types under which the key sees the plan's columns
    static Plan byPartition(
            Plan rows, List<Field> fields, ExpressionSyntax key, StatementContext context) {
        int count = fields.size();
        int first = rows.output().stream().mapToInt(Column::id).max().orElseThrow() + 1;
        List<Assignment> given = new ArrayList<>();
        List<Column> named = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Column column = rows.output().get(i);
            given.add(new Assignment(new Column(first + i, column.name(), column.type()), column));
            // A NULL that the structure turns into a default is no error here.
            DataType type = fields.get(i).type();
            named.add(
                    new Column(
                            first + count + i,
                            fields.get(i).name(),
                            column.type().nullable() && !type.equals(column.type())
                                    ? type.withNullable(true)
                                    : type));
        }
        Expression value = context.binder().expression(key, named);
        List<Assignment> both = new ArrayList<>(given);
        for (int i = 0; i < count; i++) {
            if (value.columns().contains(named.get(i))) {
                both.add(
                        new Assignment(
                                named.get(i),
                                Casts.cast(
                                        rows.output().get(i),
                                        named.get(i).type(),
                                        context.functionContext())));
            }
        }
        Column text =
                new Column(first + 2 * count, PLACEHOLDER, DataType.STRING.withNullable(true));
        List<Assignment> keyed = new ArrayList<>(Assignment.identities(Assignment.targets(given)));
        keyed.add(new Assignment(text, Casts.cast(value, text.type(), context.functionContext())));
        return new Plan.Sort(
                new Plan.Project(new Plan.Project(rows, both), keyed),
                List.of(new SortKey(text, false, false)),
                -1);
    }

    /// @param partitions the last column of [#byPartition], if there is a key
    void write(Batch rows, @Nullable Vector partitions) {
        if (partitions == null) {
            requireNonNull(file).write(rows);
            return;
        }
        BytesVector texts = partitions.asBytes(Scratch.HEAP);
        byte[] bytes = texts.bytes();
        int[] offsets = texts.offsets();
        for (int from = 0, to = 1; from < rows.rows(); from = to++) {
            while (to < rows.rows()
                    && partitions.isNull(to) == partitions.isNull(from)
                    && (partitions.isNull(to)
                            || Arrays.equals(
                                    bytes,
                                    offsets[from],
                                    offsets[from + 1],
                                    bytes,
                                    offsets[to],
                                    offsets[to + 1]))) {
                to++;
            }
            turnTo(
                            partitions.isNull(from)
                                    ? HiveFolders.NULL
                                    : escaped(bytes, offsets[from], offsets[from + 1]))
                    .write(rows.slice(from, to - from, Scratch.HEAP));
        }
    }

    /// Whatever its bytes, a value stays inside one name, and reads back from a folder `key=value`.
    private static String escaped(byte[] bytes, int from, int to) {
        String text =
                URLEncoder.encode(new String(bytes, from, to - from, ISO_8859_1), ISO_8859_1)
                        .replace("+", "%20")
                        .replace("*", "%2A");
        if (text.equals(HiveFolders.NULL)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A partition cannot have the value "
                            + text
                            + ", which would read back as NULL");
        }
        // Wildcards would pass over a name that starts so.
        return text.replaceFirst("^\\.", "%2E").replaceFirst("^_", "%5F");
    }

    private ResultFile turnTo(String wanted) {
        if (file == null || !wanted.equals(partition)) {
            try {
                commit();
                partition = wanted;
                file =
                        ResultFile.inBucket(
                                bucket,
                                call.address().key().replace(PLACEHOLDER, wanted),
                                call.format(),
                                fields,
                                context);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        return file;
    }

    /// Completes the object that is open.
    void commit() throws IOException {
        if (file != null) {
            file.commit();
            close();
        }
    }

    @Override
    public void close() throws IOException {
        ResultFile open = file;
        file = null;
        if (open != null) {
            open.close();
        }
    }
}
