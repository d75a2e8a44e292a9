package io.coppice.capture.source;

import java.util.Locale;

/// The output plugin that decodes the source's log.
public enum Plugin {
    PGOUTPUT,
    WAL2JSON;

    public String title() {
        return name().toLowerCase(Locale.ROOT);
    }
}
