package io.coppice.cluster.wire;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.settings.KnownSetting;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.formats.FormatSettings;
import io.coppice.sql.syntax.Limits;
import io.coppice.storage.file.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// What starts every request: the protocol's version (a byte), then these fields.
///
/// @param text the statement, or for a fragment what the shard's log is to show
/// @param shard counted from 0
public record Envelope(String text, String database, Map<String, String> settings, int shard) {
    private static final int VERSION = 2;
    private static final int LONGEST = 2 * Limits.STATEMENT_BYTES;

    /// With the statement's settings, but for those about its own client.
    public static Envelope of(String text, PlanningContext context, int shard) {
        Map<String, String> settings = new HashMap<>();
        for (KnownSetting setting : KnownSettings.honoured()) {
            if (context.settings().isChanged(setting)
                    && !Set.of("readonly", "snapshot_lease").contains(setting.name())
                    && !KnownSettings.OF_RESULTS.contains(setting)
                    && !FormatSettings.DEFAULTS.containsKey(setting.name())) {
                settings.put(setting.name(), context.settings().value(setting));
            }
        }
        return new Envelope(text, context.catalog().current(), settings, shard);
    }

    public Envelope forShard(int other) {
        return new Envelope(text, database, settings, other);
    }

    public Envelope with(String setting, String value) {
        Map<String, String> more = new HashMap<>(settings);
        more.put(setting, value);
        return new Envelope(text, database, more, shard);
    }

    public Envelope without(String setting) {
        Map<String, String> fewer = new HashMap<>(settings);
        fewer.remove(setting);
        return new Envelope(text, database, fewer, shard);
    }

    /// As a frame.
    public byte[] bytes() {
        return WireFrame.encode(
                WireFrame.Kind.ENVELOPE,
                sink -> {
                    sink.writeByte(VERSION);
                    sink.writeString(text);
                    sink.writeString(database);
                    sink.writeList(
                            settings.entrySet(),
                            setting -> {
                                sink.writeString(setting.getKey());
                                sink.writeString(setting.getValue());
                            });
                    sink.writeCount(shard);
                });
    }

    public static Envelope read(InputStream request) throws IOException {
        ByteSource source = WireFrame.read(request, LONGEST).body();
        int version = source.readByte();
        if (version != VERSION) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT_VERSION,
                    "The caller speaks version "
                            + version
                            + " of the shards' protocol, and this server version "
                            + VERSION
                            + ". Run one release on all servers");
        }
        return new Envelope(
                source.readString(),
                source.readString(),
                source.readList(() -> Map.entry(source.readString(), source.readString())).stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
                source.readSize());
    }
}
