package io.coppice.capture.source;

import java.util.HexFormat;
import java.util.Locale;

/// What a capture keeps on its source.
///
/// @param name of the slot, the publication, the schema and the triggers. It has only `a-z`, digits
///   and `_`.
/// @param token proves that a message comes from the event trigger
/// @param takesGenerated whether the values of stored generated columns come from the stream
/// @param slot the same as the name, unless a restored capture is reading what its original's
///   triggers and publications have put into the log
public record Footprint(
        String name,
        Plugin plugin,
        boolean tracksActor,
        String token,
        boolean takesGenerated,
        String slot) {
    private static final int LONGEST_STEM = 30;

    public Footprint(
            String name, Plugin plugin, boolean tracksActor, String token, boolean takesGenerated) {
        this(name, plugin, tracksActor, token, takesGenerated, name);
    }

    /// That of a new capture. Only `test_decoding` sends generated columns in every version.
    public Footprint(String name, Plugin plugin, boolean tracksActor, String token) {
        this(name, plugin, tracksActor, token, plugin == Plugin.TEST_DECODING);
    }

    /// The same, but read through another slot.
    public Footprint through(String otherSlot) {
        return new Footprint(name, plugin, tracksActor, token, takesGenerated, otherSlot);
    }

    /// A name that no other capture has, of this server or another.
    public static String newName(String capture) {
        String stem = capture.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
        return "coppice_"
                + stem.substring(0, Math.min(stem.length(), LONGEST_STEM))
                + "_"
                + randomHex(4);
    }

    public static String randomHex(int bytes) {
        byte[] random = new byte[bytes];
        new java.security.SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    /// Publishes inserts and truncates only, since PostgreSQL refuses updates of a fully published
    /// table that has no identity.
    public String insertsPublication() {
        return name + "_inserts";
    }

    /// The prefix of the event trigger's descriptions.
    public String ddlPrefix() {
        return name + ".ddl";
    }

    /// The prefix with which the event trigger says that it failed.
    public String pollPrefix() {
        return name + ".poll";
    }

    /// The prefix of the statement trigger's messages.
    public String rolePrefix() {
        return name + ".role";
    }
}
