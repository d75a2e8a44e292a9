package io.coppice.engine.sort;

import io.coppice.engine.buffer.RowPiece;
import java.util.List;

/// All held rows whose keys lie in one range, in their source's order.
///
/// @param oneKey whether they are known to tie
public record RowRange(List<RowPiece> pieces, long rows, long bytes, boolean oneKey) {
    static RowRange of(List<RowPiece> pieces, boolean oneKey) {
        return new RowRange(pieces, RowPiece.rows(pieces), RowPiece.bytes(pieces), oneKey);
    }
}
