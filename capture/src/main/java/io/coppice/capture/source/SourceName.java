package io.coppice.capture.source;

import io.coppice.capture.value.Document;

/// A table's name on the source.
public record SourceName(String schema, String name) {
    public static final String PUBLIC = "public";

    public String quoted() {
        return SourceConnection.quote(schema) + "." + SourceConnection.quote(name);
    }

    @Override
    public String toString() {
        return schema + "." + name;
    }

    public Document toDocument() {
        return new Document().with("schema", schema).with("name", name);
    }

    public static SourceName of(Document document) {
        return new SourceName(document.text("schema"), document.text("name"));
    }

    /// What the table is called here.
    public String local() {
        return schema.equals(PUBLIC) ? name : toString();
    }
}
