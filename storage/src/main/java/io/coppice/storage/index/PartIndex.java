package io.coppice.storage.index;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.file.SideFile;
import io.coppice.storage.schema.ExpressionCodec;
import io.coppice.storage.schema.TableSchema;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/// An index that parts may have in a file beside them: for some keys of an expression's values, the
/// granules in which each occurs. Two are equal if they hold the same.
public final class PartIndex {
    private static final String SUFFIX = ".index";

    private final IndexKind kind;
    private final Expression expression;
    private final byte[] identity;
    private final String fileName;

    public PartIndex(IndexKind kind, Expression expression) {
        this.kind = kind;
        this.expression = expression;
        ByteSink sink = new ByteSink();
        sink.writeString(kind.name());
        // A column may be renamed.
        ExpressionCodec.write(
                expression.substitute(column -> new Column(column.id(), "", column.type())), sink);
        identity = sink.toArray();
        fileName =
                HexFormat.of().toHexDigits(IndexHashes.ofText(identity, 0, identity.length))
                        + SUFFIX;
    }

    public static PartIndex read(ByteSource source) {
        return new PartIndex(IndexKind.valueOf(source.readString()), ExpressionCodec.read(source));
    }

    /// The kind's name (string), and the expression, whose columns have no names.
    public void write(ByteSink sink) {
        sink.writeRaw(identity, 0, identity.length);
    }

    public static boolean isIndex(SideFile file) {
        return file.name().endsWith(SUFFIX);
    }

    public IndexKind kind() {
        return kind;
    }

    public Expression expression() {
        return expression;
    }

    /// Its name among a part's [SideFiles].
    public String fileName() {
        return fileName;
    }

    /// Whether the table still has its columns, with the same types.
    public boolean fits(TableSchema table) {
        return expression.columns().stream()
                .allMatch(used ->
                        table.columns().stream()
                                .anyMatch(column ->
                                        column.equals(used) && column.type().equals(used.type())));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PartIndex index && Arrays.equals(identity, index.identity);
    }

    @Override
    public int hashCode() {
        return fileName.hashCode();
    }

    @Override
    public String toString() {
        return kind + " of " + expression;
    }
}
