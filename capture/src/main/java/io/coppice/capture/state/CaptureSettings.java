package io.coppice.capture.state;

import io.coppice.capture.source.Plugin;
import io.coppice.capture.source.SourceName;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.value.Document;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.storage.cold.ColdDisk;
import io.coppice.storage.cold.ColdTier;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// A capture's settings, checked.
public record CaptureSettings(Map<String, String> given) {
    public static final String PLUGIN = "plugin";
    public static final String ACTOR_PREFIX = "actor_prefix";
    public static final String TRACK_ACTOR = "track_actor";
    public static final String EVENT_TRIGGER = "event_trigger";
    public static final String DEFAULT_ACTOR_PREFIX = "coppice.actor";

    public static final String MAX_RETAINED_WAL = "max_retained_wal_bytes";
    private static final String APPEND_ONLY = "append_only";
    private static final String POLL_INTERVAL = "poll_interval";
    private static final String COPY_THREADS = "copy_threads";
    private static final String COPY_RATE = "copy_bytes_per_second";
    private static final String HISTORY_RETENTION = "history_retention";
    private static final String LOG_RETENTION = "log_retention";
    private static final String MOVE_HISTORY = "move_history";
    private static final String FOREVER = "forever";
    private static final String SPAN = "[1-9][0-9]{0,4} (second|minute|hour|day)s?";

    /// @param fixed whether it decides what is created on the source, and so cannot be changed
    private record Known(
            String name, String initial, String pattern, String expected, boolean fixed) {}

    private static final List<Known> KNOWN =
            List.of(
                    new Known(
                            PLUGIN,
                            "test_decoding",
                            "test_decoding|pgoutput|wal2json",
                            "'test_decoding', 'pgoutput' or 'wal2json'",
                            true),
                    new Known(TRACK_ACTOR, "0", "[01]", "0 or 1", true),
                    new Known(EVENT_TRIGGER, "1", "[01]", "0 or 1", true),
                    new Known(
                            ACTOR_PREFIX,
                            DEFAULT_ACTOR_PREFIX,
                            ".+",
                            "a text that is not empty",
                            false),
                    new Known(
                            POLL_INTERVAL, "1 second", SPAN, "a time such as '10 seconds'", false),
                    new Known(
                            COPY_THREADS,
                            "4",
                            "[1-9]|[1-5][0-9]|6[0-4]",
                            "a number from 1 to 64",
                            false),
                    new Known(APPEND_ONLY, "", ".*", "tables with commas between them", false),
                    new Known(
                            MAX_RETAINED_WAL,
                            String.valueOf(10L << 30),
                            "[0-9]{1,15}",
                            "a number, or 0 for no limit",
                            false),
                    new Known(COPY_RATE, "0", "[0-9]{1,15}", "a number, or 0 for no limit", false),
                    new Known(
                            HISTORY_RETENTION,
                            FOREVER,
                            FOREVER + "|" + SPAN,
                            "'forever', or a time such as '90 days'",
                            false),
                    new Known(
                            MOVE_HISTORY,
                            "never",
                            "never|" + SPAN + " (?i:to (disk|volume)) [\\w-]+",
                            "'never', or a time and a disk such as '90 days to disk cold'",
                            false),
                    new Known(
                            LOG_RETENTION,
                            FOREVER,
                            FOREVER + "|" + SPAN,
                            "'forever', or a time such as '90 days'",
                            false));

    public CaptureSettings {
        given = new TreeMap<>(given);
        given.replaceAll((name, value) ->
                known(name).pattern.equals("[01]")
                        ? value.replace("true", "1").replace("false", "0")
                        : value);
        given.forEach((name, value) -> {
            if (!value.matches(known(name).pattern)) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The setting "
                                + name
                                + " takes "
                                + known(name).expected
                                + ", not '"
                                + value
                                + "'");
            }
        });
    }

    public static List<String> names() {
        return KNOWN.stream().map(Known::name).toList();
    }

    private static Known known(String name) {
        return KNOWN.stream()
                .filter(setting -> setting.name.equals(name))
                .findAny()
                .orElseThrow(() ->
                        new CoppiceException(
                                ErrorCode.UNKNOWN_SETTING,
                                "A capture has no setting "
                                        + name
                                        + ". There are "
                                        + String.join(", ", names())
                                        + "."
                                        + Suggestions.hint(name, names())));
    }

    public CaptureSettings with(Map<String, String> changes) {
        Map<String, String> all = new HashMap<>(given);
        all.putAll(changes);
        CaptureSettings changed = new CaptureSettings(all);
        for (Known setting : KNOWN) {
            if (setting.fixed && !changed.value(setting.name).equals(value(setting.name))) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The setting "
                                + setting.name
                                + " can only be given when a capture is created. Drop the capture, and create it again: its history is kept");
            }
        }
        return changed;
    }

    private String value(String name) {
        return given.getOrDefault(name, known(name).initial);
    }

    public Plugin plugin() {
        return Plugin.valueOf(value(PLUGIN).toUpperCase(Locale.ROOT));
    }

    public boolean namesPlugin() {
        return given.containsKey(PLUGIN);
    }

    public boolean tracksActor() {
        return value(TRACK_ACTOR).equals("1");
    }

    public boolean wantsEventTrigger() {
        return value(EVENT_TRIGGER).equals("1");
    }

    public String actorPrefix() {
        return value(ACTOR_PREFIX);
    }

    public List<SourceName> appendOnly() {
        return Stream.of(value(APPEND_ONLY).split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .map(name -> name.split("\\.", 2))
                .map(parts ->
                        parts.length == 1
                                ? new SourceName(SourceName.PUBLIC, parts[0])
                                : new SourceName(parts[0], parts[1]))
                .toList();
    }

    public boolean isAppendOnly(SourceTable table) {
        return appendOnly().contains(table.name());
    }

    /// 0 for no limit.
    public long maxRetainedWalBytes() {
        return Long.parseLong(value(MAX_RETAINED_WAL));
    }

    public Duration pollInterval() {
        return span(POLL_INTERVAL).orElseThrow();
    }

    public int copyThreads() {
        return Integer.parseInt(value(COPY_THREADS));
    }

    public long copyBytesPerSecond() {
        return Long.parseLong(value(COPY_RATE));
    }

    public Optional<Duration> historyRetention() {
        return span(HISTORY_RETENTION);
    }

    public Optional<Duration> logRetention() {
        return span(LOG_RETENTION);
    }

    /// Where old versions and changes go, and how old they are by then.
    public record Move(Duration age, String disk) {}

    public Optional<Move> historyMove() {
        String text = value(MOVE_HISTORY);
        return span(MOVE_HISTORY)
                .map(age -> new Move(age, text.substring(text.lastIndexOf(' ') + 1)));
    }

    /// Refuses the name of a disk that does not exist.
    public CaptureSettings checkedAgainst(ColdTier cold) {
        Optional<ColdDisk> _ = historyMove().map(move -> cold.disk(move.disk));
        return this;
    }

    private Optional<Duration> span(String name) {
        String[] words = value(name).split(" ", -1);
        return words.length < 2
                ? Optional.empty()
                : Optional.of(
                        Duration.of(
                                Long.parseLong(words[0]),
                                ChronoUnit.valueOf(
                                        words[1].replaceFirst("s?$", "s")
                                                .toUpperCase(Locale.ROOT))));
    }

    Document toDocument() {
        Document document = new Document();
        given.forEach(document::with);
        return document;
    }

    static CaptureSettings of(Document document) {
        return new CaptureSettings(
                document.names().stream().collect(Collectors.toMap(name -> name, document::text)));
    }
}
