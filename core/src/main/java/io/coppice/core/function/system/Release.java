package io.coppice.core.function.system;

/// Which release of Coppice this is.
public final class Release {
    /// The version in the root `pom.xml`. A test holds the two equal.
    public static final String VERSION = "0.1.0";

    private Release() {}
}
