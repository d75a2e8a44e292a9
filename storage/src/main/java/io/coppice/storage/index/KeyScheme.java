package io.coppice.storage.index;

import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;

/// How one [IndexKind] makes keys: of the rows when it is built, and of a constant when it is
/// asked. The keys are part of the file format.
interface KeyScheme {
    /// How one table of keys is kept.
    enum Precision {
        /// Keys may be hashed, so only single keys can be asked for.
        HASHED,
        /// Keys stay as they are. They are below 2^32.
        EXACT,
        /// The same, but their last byte goes if the table would be large.
        SHORTENED
    }

    /// The keys from `first` to `last` of one table.
    record Keys(int table, long first, long last) {
        static Keys one(int table, long key) {
            return new Keys(table, key, key);
        }
    }

    /// A granule can match only if it has one of these keys.
    record Clause(List<Keys> any) {
        static Clause of(Keys... any) {
            return new Clause(List.of(any));
        }
    }

    List<Precision> tables();

    /// Adds the keys of some flat values, which are not arrays.
    void collect(Vector values, KeySet[] tables, Scratch scratch);

    /// What a granule with this value has, which is not NULL.
    List<Clause> ofValue(Vector values, int row);

    /// What a granule with this substring has. See [Probe#mayContain].
    List<Clause> ofText(byte[] text, boolean startsToken, boolean endsToken);
}
