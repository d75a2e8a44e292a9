package io.coppice.capture.value;

import io.coppice.postgres.type.PostgresType;
import java.util.UUID;

/// How the text of a PostgreSQL type is read. Stored state holds these names.
public enum TextForm {
    BOOL,
    INT16,
    INT32,
    INT64,
    OID,
    FLOAT32,
    FLOAT64,
    NUMERIC,
    DATE,
    TIMESTAMP,
    TIMESTAMP_WITH_ZONE,
    UUID,
    BYTES,
    JSON,
    JSONB,
    /// A string of any kind, an enum, or a type that is known only by its text.
    TEXT,
    /// Another type of PostgreSQL's dialect, such as `interval`.
    OTHER;

    /// By the OID of a type that is no domain. What has no form of its own is text.
    public static TextForm of(long oid) {
        return switch ((int) oid) {
            case 16 -> BOOL;
            case 17 -> BYTES;
            case 20 -> INT64;
            case 21 -> INT16;
            case 23 -> INT32;
            case 26 -> OID;
            case 114 -> JSON;
            case 700 -> FLOAT32;
            case 701 -> FLOAT64;
            case 1082 -> DATE;
            case 1114 -> TIMESTAMP;
            case 1184 -> TIMESTAMP_WITH_ZONE;
            case 1700 -> NUMERIC;
            case 2950 -> UUID;
            case 3802 -> JSONB;
            default ->
                    PostgresType.withOid((int) oid)
                                    .filter(type ->
                                            !type.array() && "DTNIR".contains(type.category()))
                                    .isPresent()
                            ? OTHER
                            : TEXT;
        };
    }

    public boolean isInteger() {
        return this == INT16 || this == INT32 || this == INT64 || this == OID;
    }

    public boolean isNumber() {
        return isInteger() || this == FLOAT32 || this == FLOAT64 || this == NUMERIC;
    }
}
