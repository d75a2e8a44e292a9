package io.coppice.core.function.system;

/// Which release of Coppice this is.
public final class Release {
    /// The version in the root `pom.xml`. A test holds the two equal.
    public static final String VERSION = "0.1.0";

    /// The ClickHouse whose behaviour Coppice follows. Clients choose their features by it.
    public static final String CLICKHOUSE_VERSION = "26.7.2.1";

    /// The revision of that version.
    public static final int CLICKHOUSE_REVISION = 54513;

    private Release() {}
}
