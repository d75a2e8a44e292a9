package io.coppice.capture.mirror;

import io.coppice.capture.change.Images;
import io.coppice.capture.state.Layout;
import io.coppice.capture.value.Document;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// Converts rows to a layout in which some columns have new types, through the source's text. What
/// the new type cannot hold exactly is kept in `_not_held`.
final class Retyping {
    private final RowCodec before;
    private final RowCodec after;
    private final int width;
    private final Images images = new Images();

    Retyping(Layout from, Layout to) {
        List<Integer> changed =
                IntStream.range(0, from.columns().size())
                        .filter(i ->
                                !from.columns().get(i).type().equals(to.columns().get(i).type()))
                        .boxed()
                        .toList();
        before = new RowCodec(changed.stream().map(from.columns()::get).toList());
        after = new RowCodec(changed.stream().map(to.columns()::get).toList());
        width = changed.size();
    }

    /// The result is good until the next call.
    Rows convert(Rows rows) {
        if (width == 0) {
            return rows;
        }
        images.clear();
        int first = before.print(rows, images);
        for (int row = 0; row < rows.size(); row++) {
            after.append(images, first + row * width);
        }
        Rows converted = after.take();
        int notHeld = Layout.Own.NOT_HELD.id();
        Map<Integer, Vector> all = new HashMap<>(rows.columns());
        all.putAll(converted.columns());
        all.put(
                notHeld,
                joined(
                        (BytesVector) rows.column(notHeld),
                        (BytesVector) converted.column(notHeld)));
        return new Rows(all, rows.size());
    }

    private static Vector joined(BytesVector earlier, BytesVector later) {
        VectorBuilder out = new VectorBuilder(DataType.JSON.withNullable(true), earlier.size());
        for (int row = 0; row < earlier.size(); row++) {
            if (earlier.isNull(row) || later.isNull(row)) {
                out.appendRow(earlier.isNull(row) ? later : earlier, row);
            } else {
                Document both = Document.parse(earlier.string(row));
                Document more = Document.parse(later.string(row));
                more.names().forEach(name -> both.with(name, more.text(name)));
                out.appendString(both.toString());
            }
        }
        return out.build();
    }
}
