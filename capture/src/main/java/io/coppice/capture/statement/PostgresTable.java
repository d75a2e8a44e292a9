package io.coppice.capture.statement;

import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceUrl;
import io.coppice.capture.value.SourceType;
import io.coppice.capture.value.TextForm;
import io.coppice.capture.value.ValueCodec;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.source.IntegerCondition;
import io.coppice.engine.source.PlainSource;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableArguments;
import io.coppice.formats.text.ByteSearch;
import io.coppice.formats.text.TextDialect;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Right;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/// `postgresql()`: a table or a view of a PostgreSQL server, read with one COPY for each scan.
final class PostgresTable extends PlainSource {
    private static final long GUESSED_ROWS = 1_000_000;
    private static final int MOST_DIGITS = 38;
    private static final long BATCH_BYTES = 16 << 20;

    /// Each column's name, the type of its values or elements, its modifier, and whether it is an
    /// array and NOT NULL.
    private static final String COLUMNS =
            """
            SELECT a.attname, CASE WHEN t.typcategory = 'A' THEN t.typelem ELSE t.oid END, \
            greatest(a.atttypmod, d.typtypmod), (t.typcategory = 'A' AND t.typlen = -1 AND t.typname ~ '^_')::int, a.attnotnull::int \
            FROM pg_attribute a JOIN pg_type d ON d.oid = a.atttypid \
            JOIN pg_type t ON t.oid = coalesce(nullif(d.typbasetype, 0), d.oid) \
            WHERE a.attrelid = ?::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum\
            """;

    private final SourceUrl url;
    private final String table;
    private final List<SourceType> types;

    private PostgresTable(SourceUrl url, String table, List<Field> fields, List<SourceType> types) {
        super("postgresql " + table, fields);
        this.url = url;
        this.table = table;
        this.types = types;
    }

    static Table of(List<Literal> arguments, PlanningContext context) {
        context.rights().require(Right.POSTGRES, null);
        String usage = "postgresql('host:port', database, table, user, password [, schema])";
        List<String> texts = TableArguments.strings(arguments, 5, 6, usage);
        if (!texts.getFirst().matches("([\\w.-]+|\\[[0-9a-fA-F:.]+])(:\\d{1,5})?")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "Write " + usage + ", with one server");
        }
        TableArguments.keepOutOfViews(texts.get(4), context);
        SourceUrl url =
                SourceUrl.parse(SourceUrl.text(texts.getFirst(), texts.get(1), texts.get(3), null))
                        .withPassword(texts.get(4));
        String table =
                (texts.size() == 6 && !texts.get(5).isEmpty()
                                ? SourceConnection.quote(texts.get(5)) + "."
                                : "")
                        + SourceConnection.quote(texts.get(2));
        List<Field> fields = new ArrayList<>();
        List<SourceType> types = new ArrayList<>();
        try (SourceConnection source = SourceConnection.forReading(url)) {
            for (List<String> column : source.rows(COLUMNS, table)) {
                SourceType type =
                        type(
                                Long.parseLong(column.get(1)),
                                Integer.parseInt(column.get(2)),
                                column.get(3).equals("1"));
                types.add(type);
                fields.add(
                        new Field(
                                column.getFirst(),
                                type.held().withNullable(column.get(4).equals("0"))));
            }
        }
        return new PostgresTable(url, table, fields, types);
    }

    /// A type that ClickHouse's dialect lacks is read as its text.
    private static SourceType type(long oid, int modifier, boolean array) {
        TextForm form = TextForm.of(oid);
        if (form == TextForm.NUMERIC) {
            int precision = (modifier - 4) >> 16;
            int scale = (modifier - 4) & 0xFFFF;
            return modifier < 4
                    ? new SourceType(form, MOST_DIGITS, MOST_DIGITS / 2, array, "")
                    : precision <= MOST_DIGITS && scale <= precision
                            ? new SourceType(form, precision, scale, array, "")
                            : new SourceType(TextForm.TEXT, 0, 0, array, "");
        }
        boolean isText =
                List.of(TextForm.BYTES, TextForm.JSON, TextForm.JSONB, TextForm.OTHER)
                        .contains(form);
        return new SourceType(isText ? TextForm.TEXT : form, 0, 0, array, "");
    }

    @Override
    public long estimatedRows() {
        return GUESSED_ROWS;
    }

    @Override
    protected void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
        read(wanted, List.of(), context, sinks);
    }

    @Override
    protected void read(
            List<Integer> wanted,
            List<IntegerCondition> conditions,
            QueryContext context,
            Supplier<Sink> sinks) {
        IntFunction<String> names = i -> SourceConnection.quote(fields().get(i).name());
        // An oid compares with a negative number as with a large one.
        List<IntegerCondition> safe =
                conditions.stream()
                        .filter(each -> types.get(each.field()).form() != TextForm.OID)
                        .toList();
        String query =
                "COPY (SELECT "
                        + wanted.stream().map(names::apply).collect(Collectors.joining(", "))
                        + " FROM "
                        + table
                        + IntegerCondition.where(safe, names)
                        + ") TO STDOUT";
        try (SourceConnection source = SourceConnection.forReading(url)) {
            CopyOut copy = source.call(() -> source.copies().copyOut(query));
            context.run(
                    () -> nextRows(source, copy),
                    () ->
                            (lines, worker, sink) -> {
                                Batch rows = decode(lines, wanted);
                                context.countRead(rows.rows(), rows.byteSize());
                                sink.accept(rows, worker);
                            },
                    sinks);
        }
    }

    private static @Nullable List<byte[]> nextRows(SourceConnection source, CopyOut copy) {
        List<byte[]> lines =
                source.call(() -> {
                    List<byte[]> read = new ArrayList<>();
                    for (long bytes = 0;
                            copy.isActive() && read.size() < Batch.ROWS && bytes < BATCH_BYTES; ) {
                        byte[] line = copy.readFromCopy();
                        if (line != null) {
                            read.add(line);
                            bytes += line.length;
                        }
                    }
                    return read;
                });
        return lines.isEmpty() ? null : lines;
    }

    /// A line has values with a tab or a line break after each. In them both are escaped.
    private Batch decode(List<byte[]> lines, List<Integer> wanted) {
        List<ValueCodec> codecs = wanted.stream().map(i -> new ValueCodec(types.get(i))).toList();
        List<VectorBuilder> columns =
                wanted.stream()
                        .map(i -> new VectorBuilder(fields().get(i).type(), lines.size()))
                        .toList();
        TextBuffer value = new TextBuffer();
        for (byte[] line : lines) {
            for (int column = 0, start = 0; column < wanted.size(); column++) {
                int end = ByteSearch.find(line, start, line.length - 1, '\t');
                VectorBuilder out = columns.get(column);
                boolean isNull = end - start == 2 && line[start] == '\\' && line[start + 1] == 'N';
                value.clear();
                Escapes.unescape(line, start, end, value);
                if (isNull && out.type().nullable()) {
                    out.appendNull();
                } else if (isNull
                        || !codecs.get(column).read(value.bytes(), 0, value.size(), out)) {
                    Field field = fields().get(wanted.get(column));
                    throw new CoppiceException(
                            ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                            table
                                    + ", column "
                                    + field.name()
                                    + ": "
                                    + TextDialect.shown(line, start, end)
                                    + " does not fit "
                                    + field.type()
                                    + ". Read a view that casts the column");
                }
                start = end + 1;
            }
        }
        return new Batch(columns.stream().map(VectorBuilder::build).toList(), lines.size());
    }
}
