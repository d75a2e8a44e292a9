package io.coppice.engine.insert;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.Hashing;
import io.coppice.core.hash.RowBytes;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import java.util.HexFormat;

/// A hash of an insert's rows and their order, however they are cut into batches.
public final class Fingerprint {
    private final HashStream128 hash = Hashing.xxh3_128().hashStream();
    private final Scratch scratch = new Scratch();

    void add(Batch batch) {
        BytesVector rows =
                RowBytes.encode(
                        new TupleVector(batch.flat(scratch).columns(), batch.rows(), null),
                        scratch);
        hash.putBytes(
                rows.bytes(), rows.offsets()[0], rows.offsets()[batch.rows()] - rows.offsets()[0]);
        scratch.release(0);
    }

    /// A deduplication token for the rows so far.
    public String token() {
        return "rows:" + HexFormat.of().formatHex(hash.get().toByteArray());
    }
}
