package io.coppice.server.tcp;

/// The revision that both sides speak: the lower of their own. Each constant is the first revision
/// with some field or packet.
record Revision(int number) {
    static final int OLDEST = 54060;
    static final int DISPLAY_NAME = 54372;
    static final int VERSION_PATCH = 54401;
    static final int LOGS = 54406;
    static final int COLUMN_DEFAULTS = 54410;
    static final int WRITTEN_ROWS = 54420;
    static final int SETTINGS_AS_TEXT = 54429;
    static final int CLUSTER_SECRET = 54441;
    static final int TRACES = 54442;
    static final int FORWARDED_FOR = 54443;
    static final int REFERER = 54447;
    static final int DISTRIBUTED_DEPTH = 54448;
    static final int START_TIME = 54449;
    static final int EVENTS = 54451;
    static final int PARALLEL_REPLICAS = 54453;
    static final int EVENTS_IN_INSERT = 54456;
    static final int ADDENDUM = 54458;
    static final int PARAMETERS = 54459;
    static final int ELAPSED_TIME = 54460;

    /// Later ones add what only ClickHouse's own servers need, and optional layouts of columns.
    static final int OWN = ELAPSED_TIME;

    boolean has(int feature) {
        return number >= feature;
    }
}
