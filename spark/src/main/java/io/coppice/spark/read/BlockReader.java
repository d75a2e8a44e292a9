package io.coppice.spark.read;

import io.coppice.spark.client.Bytes;
import io.coppice.spark.client.Server;
import io.coppice.spark.client.Types;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/// Reads an answer in the Native format, a block at a time, into Spark's column vectors. The query
/// has cast each column to the layout of its type in Spark.
final class BlockReader implements PartitionReader<ColumnarBatch> {
    private static final int FIRST_ROWS = 8192;
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    record Factory(StructType schema) implements PartitionReaderFactory {
        @Override
        public boolean supportColumnarReads(InputPartition partition) {
            return true;
        }

        @Override
        public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
            return new BlockReader((TaskQuery) partition, schema);
        }

        @Override
        public PartitionReader<InternalRow> createReader(InputPartition partition) {
            throw new UnsupportedOperationException("Coppice is read by column");
        }
    }

    private final Bytes answer;
    private final StructField[] fields;
    private final OnHeapColumnVector[] columns;
    private final ColumnarBatch batch;

    private BlockReader(TaskQuery partition, StructType schema) {
        Map<String, String> settings =
                new HashMap<>(partition.lease() == null ? Map.of() : partition.lease().settings());
        settings.put("default_format", "Native");
        settings.put("low_cardinality_allow_in_native_format", "0");
        answer =
                new Bytes(
                        Server.firstLive(
                                partition.replicas(),
                                server ->
                                        server.send(
                                                partition.sql(),
                                                settings,
                                                InputStream.nullInputStream())));
        fields = schema.fields();
        columns = OnHeapColumnVector.allocateColumns(FIRST_ROWS, schema);
        batch = new ColumnarBatch(columns);
    }

    @Override
    public boolean next() throws IOException {
        if (!answer.hasMore()) {
            return false;
        }
        answer.throwIfError();
        int count = answer.count();
        int rows = answer.count();
        for (int i = 0; i < count; i++) {
            // The column's name.
            answer.take(answer.count());
            int length = answer.count();
            int at = answer.take(length);
            String type = new String(answer.array(), at, length, StandardCharsets.UTF_8);
            if (fields.length == 0) {
                answer.take(rows);
            } else {
                columns[i].reset();
                // A block says for itself which of its arrays, maps and structs may be NULL.
                Types.Mapped sent = Types.of(type);
                read(fields[i].dataType(), sent.type(), sent.nullable(), columns[i], rows);
            }
        }
        batch.setNumRows(rows);
        return true;
    }

    private void read(
            DataType type, DataType sent, boolean nullable, WritableColumnVector column, int rows)
            throws IOException {
        column.reserve(rows);
        if (nullable) {
            int at = answer.take(rows);
            for (int row = 0; row < rows; row++) {
                if (answer.array()[at + row] != 0) {
                    column.putNull(row);
                }
            }
        }
        if (type instanceof ArrayType array && sent instanceof ArrayType given) {
            read(
                    array.elementType(),
                    given.elementType(),
                    given.containsNull(),
                    column.getChild(0),
                    readEnds(column, rows));
        } else if (type instanceof MapType map && sent instanceof MapType given) {
            int entries = readEnds(column, rows);
            read(map.keyType(), given.keyType(), false, column.getChild(0), entries);
            read(
                    map.valueType(),
                    given.valueType(),
                    given.valueContainsNull(),
                    column.getChild(1),
                    entries);
        } else if (type instanceof StructType struct && sent instanceof StructType given) {
            for (int i = 0; i < struct.size(); i++) {
                read(
                        struct.fields()[i].dataType(),
                        given.fields()[i].dataType(),
                        given.fields()[i].nullable(),
                        column.getChild(i),
                        rows);
            }
        } else if (type instanceof StringType || type instanceof BinaryType) {
            for (int row = 0; row < rows; row++) {
                int length = answer.count();
                int at = answer.take(length);
                column.putByteArray(row, answer.array(), at, length);
            }
        } else if (type instanceof DecimalType decimal && Types.width(decimal) > Long.BYTES) {
            readWide(column, rows);
        } else {
            readFixed(type, column, rows);
        }
    }

    /// Returns the number of elements.
    private int readEnds(WritableColumnVector column, int rows) throws IOException {
        int at = answer.take(rows * Long.BYTES);
        int start = 0;
        for (int row = 0; row < rows; row++) {
            int end = Math.toIntExact((long) LONGS.get(answer.array(), at + row * Long.BYTES));
            column.putArray(row, start, end - start);
            start = end;
        }
        return start;
    }

    /// Spark holds these as big-endian bytes.
    private void readWide(WritableColumnVector column, int rows) throws IOException {
        byte[] value = new byte[2 * Long.BYTES];
        for (int row = 0; row < rows; row++) {
            int at = answer.take(value.length);
            for (int i = 0; i < value.length; i++) {
                value[i] = answer.array()[at + value.length - 1 - i];
            }
            column.putByteArray(row, value, 0, value.length);
        }
    }

    private void readFixed(DataType type, WritableColumnVector column, int rows)
            throws IOException {
        int width = type instanceof DecimalType decimal ? Types.width(decimal) : type.defaultSize();
        int at = answer.take(rows * width);
        byte[] bytes = answer.array();
        if (type instanceof FloatType) {
            column.putFloatsLittleEndian(0, rows, bytes, at);
        } else if (type instanceof DoubleType) {
            column.putDoublesLittleEndian(0, rows, bytes, at);
        } else if (width == Long.BYTES) {
            column.putLongsLittleEndian(0, rows, bytes, at);
        } else if (width == Integer.BYTES) {
            column.putIntsLittleEndian(0, rows, bytes, at);
        } else if (width == Short.BYTES) {
            for (int row = 0; row < rows; row++) {
                column.putShort(
                        row, (short) ((bytes[at + 2 * row] & 0xFF) | bytes[at + 2 * row + 1] << 8));
            }
        } else {
            column.putBytes(0, rows, bytes, at);
        }
    }

    @Override
    public ColumnarBatch get() {
        return batch;
    }

    @Override
    public void close() throws IOException {
        batch.close();
        answer.close();
    }
}
