package io.coppice.engine.schedule;

/// The settings about projections.
///
/// @param forced whether a table may only be read by a query that one of its projections suits
/// @param forcedName a projection that must suit the query, or nothing
public record ProjectionOptions(boolean used, boolean forced, String forcedName) {
    public static final ProjectionOptions DEFAULT = new ProjectionOptions(true, false, "");

    public boolean forcesAny() {
        return forced || !forcedName.isEmpty();
    }
}
