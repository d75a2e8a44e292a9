package io.coppice.postgres.session;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.settings.KnownSetting;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Settings;
import io.coppice.postgres.catalog.PostgresFunctions;
import io.coppice.postgres.reply.Replies;
import io.coppice.postgres.script.ConnectionStatement;
import io.coppice.postgres.time.SessionZone;
import io.coppice.postgres.type.Identifiers;
import io.coppice.postgres.wire.ServerLimits;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.bind.Names;
import io.coppice.sql.syntax.Quoting;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What SET and SHOW reach: PostgreSQL's variables that drivers use, and Coppice's settings. A
/// value that would have no effect is refused.
public final class Variables {

    private static final List<String> REPORTED =
            List.of(
                    "application_name",
                    "client_encoding",
                    "DateStyle",
                    "default_transaction_read_only",
                    "in_hot_standby",
                    "integer_datetimes",
                    "IntervalStyle",
                    "is_superuser",
                    "server_encoding",
                    "server_version",
                    "session_authorization",
                    "standard_conforming_strings",
                    "TimeZone");
    private static final String ANY_FLAG = "on|off|true|false|yes|no|1|0";
    private static final Pattern TIME = Pattern.compile("([0-9]{1,9}) ?(ms|s|min|h|d|)");
    private static final Pattern CUSTOM =
            Pattern.compile("[a-z_][\\w$]{0,62}(\\.[a-z_][\\w$]{0,62}){1,4}");
    private static final int MOST_VALUES = 1000;
    private static final int LONGEST_CUSTOM = 16 << 10;
    private static final String SHOWN_ZONE = "TimeZone";

    /// @param accepted a regular expression for the values that SET takes, in any letter case
    private record Variable(String name, String initial, String accepted) {}

    private static final Map<String, Variable> KNOWN =
            Stream.of(
                            new Variable("application_name", "", "[^\\x00]{0,1024}"),
                            new Variable("bytea_output", "hex", "hex"),
                            new Variable("client_encoding", "UTF8", "'?UTF-?8'?|UNICODE|SQL_ASCII"),
                            new Variable(
                                    "client_min_messages",
                                    "notice",
                                    "debug[1-5]?|log|notice|warning|error"),
                            new Variable("DateStyle", "ISO, MDY", "ISO(, ?MDY)?"),
                            new Variable(
                                    "default_transaction_isolation",
                                    "read committed",
                                    "read (un)?committed|repeatable read|serializable"),
                            new Variable("default_transaction_read_only", "off", ANY_FLAG),
                            new Variable("extra_float_digits", "1", "[123]"),
                            new Variable(
                                    "idle_in_transaction_session_timeout", "0", TIME.pattern()),
                            new Variable("idle_session_timeout", "0", TIME.pattern()),
                            new Variable("IntervalStyle", "postgres", "postgres"),
                            new Variable("array_nulls", "on", "on|true"),
                            new Variable("check_function_bodies", "on", ANY_FLAG),
                            new Variable("default_table_access_method", "heap", "heap"),
                            new Variable("default_tablespace", "", "|pg_default"),
                            new Variable("escape_string_warning", "on", ANY_FLAG),
                            new Variable("lc_monetary", "C", "C|POSIX"),
                            new Variable("lc_numeric", "C", "C|POSIX"),
                            new Variable("lc_time", "C", "C|POSIX"),
                            new Variable("row_security", "on", ANY_FLAG),
                            new Variable("transaction_timeout", "0", "0"),
                            new Variable("transform_null_equals", "off", "off|false"),
                            new Variable("xmloption", "content", "content|document"),
                            new Variable("standard_conforming_strings", "on", "on|true"))
                    .collect(
                            Collectors.toUnmodifiableMap(
                                    variable -> variable.name.toLowerCase(Locale.ROOT),
                                    variable -> variable));

    private final EngineSession session;
    private final ServerLimits limits;
    private final Map<String, String> fixed;
    private final Map<String, String> values = new HashMap<>();
    private final Map<String, String> initialValues;
    private final Settings initialSettings;
    private final SetHistory history = new SetHistory(this::saved);
    private final String initialDatabase;
    private final List<String> initialPath;
    private final Map<String, String> reported = new HashMap<>();
    private ConnectionStatement.Modes modes = new ConnectionStatement.Modes(null, null);

    public Variables(
            EngineSession session,
            ServerLimits limits,
            User user,
            int id,
            Map<String, String> given) {
        this.session = session;
        this.limits = limits;
        this.fixed =
                Map.ofEntries(
                        Map.entry("backend_pid", Integer.toString(id)),
                        Map.entry("in_hot_standby", "off"),
                        Map.entry("integer_datetimes", "on"),
                        Map.entry("is_superuser", user.rights().isAdmin() ? "on" : "off"),
                        Map.entry("password_encryption", "scram-sha-256"),
                        Map.entry("max_connections", Integer.toString(limits.connections())),
                        Map.entry("max_index_keys", "32"),
                        Map.entry("server_encoding", "UTF8"),
                        Map.entry("server_version", PostgresFunctions.SERVER_VERSION),
                        Map.entry("server_version_num", "180000"),
                        Map.entry("max_identifier_length", "63"),
                        Map.entry("session_authorization", user.name()));
        KNOWN.values().forEach(variable -> values.put(variable.name, variable.initial));
        given.forEach((name, value) -> change(name, listed(name, value)));
        this.initialValues = Map.copyOf(values);
        this.initialSettings = session.settings();
        this.initialDatabase = session.database();
        this.initialPath = session.searchPath();
    }

    private Map<String, String> settings() {
        return KnownSettings.honoured().stream()
                .collect(Collectors.toMap(KnownSetting::name, session.settings()::value));
    }

    Map<String, String> all() {
        Map<String, String> all = new TreeMap<>(settings());

        all.putAll(fixed);
        values.forEach(all::putIfAbsent);
        Tuning.DEFAULTS.forEach(all::putIfAbsent);
        all.put("statement_timeout", all.get("max_execution_time") + "s");
        all.put("lock_timeout", all.get("lock_acquire_timeout") + "s");
        all.put("TimeZone", value("TimeZone"));
        all.put(
                "search_path",
                !session.settings().dialect().isStandard() && session.searchPath().isEmpty()
                        ? Identifiers.quoted(session.database())
                        : (session.searchPath().isEmpty()
                                        ? List.of("$user", "public")
                                        : session.searchPath())
                                .stream()
                                        .map(Identifiers::quoted)
                                        .collect(Collectors.joining(", ")));
        all.put("transaction_isolation", isolation());
        all.put(
                "transaction_read_only",
                isReadOnly() || session.settings().readOnly() ? "on" : "off");
        return all;
    }

    /// A name in the letter case that PostgreSQL gives it.
    public String spelling(String name) {
        return REPORTED.stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElse(name.toLowerCase(Locale.ROOT));
    }

    private String value(String name) {
        return name.equals("TimeZone")
                ? shownZone()
                : requireNonNull(values.getOrDefault(name, fixed.get(name)));
    }

    /// The zone as SET wrote it, unless it has been changed as `session_timezone` since.
    private String shownZone() {
        String shown = values.get(SHOWN_ZONE);
        ZoneId zone = session.settings().zone();
        return shown != null && zone.getId().equals(values.get("session_timezone"))
                ? shown
                : zone.getId();
    }

    /// The value that SHOW gives.
    String shown(String name) {
        return all().entrySet().stream()
                .filter(variable -> variable.getKey().equalsIgnoreCase(name))
                .findFirst()
                .map(Map.Entry::getValue)
                .orElse("");
    }

    /// Tells the client of the variables that it keeps track of.
    public void reportChanges(Replies replies) {
        for (String name : REPORTED) {
            String value = value(name);
            if (!value.equals(reported.put(name, value))) {
                replies.parameterStatus(name, value);
            }
        }
    }

    /// Changes a variable.
    ///
    /// @param given null for the value that the connection began with
    /// @param local whether only until the transaction ends
    public void set(String name, @Nullable List<String> given, boolean local) {
        history.run(() -> change(name, given), local);
    }

    /// A value that is given as one text, as by `set_config`.
    static List<String> listed(String name, String value) {
        return name.equalsIgnoreCase("search_path")
                ? Stream.of(value.split(",(?=(?:[^\"]*+\"[^\"]*+\")*+[^\"]*+$)", -1))
                        .map(entry -> String.join(".", Identifiers.parts(entry.strip())))
                        .toList()
                : List.of(value);
    }

    SetHistory history() {
        return history;
    }

    private Runnable saved() {
        Map<String, String> own = Map.copyOf(values);
        Settings settings = session.settings();
        String database = session.database();
        List<String> path = session.searchPath();
        return () -> restore(own, settings, database, path);
    }

    private void restore(
            Map<String, String> own, Settings settings, String database, List<String> path) {
        // A custom variable that has been set stays known.
        List<String> custom = values.keySet().stream().filter(name -> name.contains(".")).toList();
        values.clear();
        custom.forEach(name -> values.put(name, ""));
        values.putAll(own);
        session.restore(settings, database, path);
    }

    private void change(String name, @Nullable List<String> given) {
        String key = name.toLowerCase(Locale.ROOT);
        String value = given == null ? null : String.join(", ", given);
        Variable variable = KNOWN.get(key);
        if (variable != null) {
            values.put(
                    variable.name,
                    value == null
                            ? requireNonNull(initialValues.get(variable.name))
                            : checked(variable, value));
        } else if (Tuning.DEFAULTS.containsKey(key)) {
            values.put(
                    key,
                    value == null
                            ? initialValues.getOrDefault(
                                    key, requireNonNull(Tuning.DEFAULTS.get(key)))
                            : Tuning.checked(key, value));
        } else if (CUSTOM.matcher(key).matches()) {
            if ((values.size() >= MOST_VALUES && !values.containsKey(key))
                    || (value != null && value.length() > LONGEST_CUSTOM)) {
                throw new SqlStateException(
                        "54000",
                        "A connection may set "
                                + MOST_VALUES
                                + " variables, of up to "
                                + LONGEST_CUSTOM
                                + " characters");
            }
            values.put(key, value == null ? initialValues.getOrDefault(key, "") : value);
        } else if (fixed.containsKey(key)) {
            throw new SqlStateException("55P02", "The setting " + key + " cannot be changed");
        } else {
            switch (key) {
                case "search_path" -> search(given);
                case "timezone" -> setZone(value);
                case "statement_timeout" ->
                        setSetting(
                                "max_execution_time", value == null ? null : seconds(key, value));
                case "lock_timeout" ->
                        setSetting(
                                "lock_acquire_timeout", value == null ? null : seconds(key, value));
                default -> setSetting(key, value);
            }
        }
    }

    /// In ClickHouse's dialect, a path chooses the session's database.
    private void search(@Nullable List<String> path) {
        if (!session.settings().dialect().isStandard()) {
            session.use(path == null ? initialDatabase : firstDatabase(path));
        } else if (path != null && path.size() > MOST_VALUES) {
            throw new SqlStateException(
                    "54000", "A search path may have " + MOST_VALUES + " schemas");
        } else {
            session.search(path == null ? initialPath : path);
        }
    }

    private void setZone(@Nullable String written) {
        String text = written != null ? written : initialValues.get(SHOWN_ZONE);
        SessionZone zone = text == null ? null : SessionZone.named(text);
        setSetting("session_timezone", zone == null ? null : zone.zone().getId());
        values.put("session_timezone", session.settings().zone().getId());
        values.put(SHOWN_ZONE, zone == null ? session.settings().zone().getId() : zone.shown());
    }

    private void setSetting(String name, @Nullable String value) {
        session.set(
                Map.of(
                        name,
                        value != null ? value : initialSettings.value(KnownSettings.named(name))));
    }

    public void resetAll() {
        history.run(
                () -> restore(initialValues, initialSettings, initialDatabase, initialPath), false);
    }

    private static String checked(Variable variable, String value) {
        if (!value.matches("(?i)" + variable.accepted)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The setting "
                            + variable.name
                            + " cannot be "
                            + Quoting.string(value)
                            + ". Its values match "
                            + variable.accepted);
        }
        return switch (variable.name) {
            case "application_name", "lc_monetary", "lc_numeric", "lc_time" -> value;
            case "client_encoding" -> value.equalsIgnoreCase("SQL_ASCII") ? "SQL_ASCII" : "UTF8";
            case "DateStyle" ->
                    value.length() == 3 ? variable.initial : value.toUpperCase(Locale.ROOT);
            case "default_transaction_read_only",
                    "standard_conforming_strings",
                    "array_nulls",
                    "check_function_bodies",
                    "escape_string_warning",
                    "row_security",
                    "transform_null_equals" ->
                    value.matches("(?i)on|true|yes|1") ? "on" : "off";
            default -> value.toLowerCase(Locale.ROOT);
        };
    }

    /// A session has one database. Of a path, it takes the first that exists, and stays where it is
    /// for PostgreSQL's defaults.
    private String firstDatabase(List<String> path) {
        List<String> databases = session.databases();
        List<String> names =
                path.stream()
                        .flatMap(entry ->
                                databases.contains(entry)
                                        ? Stream.of(entry)
                                        : Stream.of(entry.split(",", -1))
                                                .map(name ->
                                                        name.strip().replaceAll("^\"|\"$", "")))
                        .toList();
        List<String> found =
                names.stream()
                        .flatMap(name -> Names.match(name, databases).stream())
                        .distinct()
                        .toList();
        if (found.size() > 1) {
            throw SqlStateException.unsupported(
                    "The search path has one database, and these exist: "
                            + String.join(", ", found));
        }
        return found.isEmpty()
                ? names.stream()
                        .filter(name -> !name.matches("(?i)public|\\$user|pg_catalog|"))
                        .findFirst()
                        .orElse(session.database())
                : found.getFirst();
    }

    private static String seconds(String name, String value) {
        return BigDecimal.valueOf(duration(name, value).toMillis(), 3)
                .stripTrailingZeros()
                .toPlainString();
    }

    private static Duration duration(String name, String value) {
        Matcher time = TIME.matcher(value);
        if (!time.matches()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The setting "
                            + name
                            + " takes milliseconds, or a time such as '30s' or '5min'");
        }
        return Duration.of(
                Long.parseLong(time.group(1)),
                switch (time.group(2)) {
                    case "s" -> ChronoUnit.SECONDS;
                    case "min" -> ChronoUnit.MINUTES;
                    case "h" -> ChronoUnit.HOURS;
                    case "d" -> ChronoUnit.DAYS;
                    default -> ChronoUnit.MILLIS;
                });
    }

    boolean wantsWarnings() {
        return !value("client_min_messages").equals("error");
    }

    /// How long the client may be silent. It can shorten the server's limit, and not lengthen it.
    public Duration idleLimit(boolean inBlock) {
        String name = inBlock ? "idle_in_transaction_session_timeout" : "idle_session_timeout";
        Duration most = inBlock ? limits.patience() : limits.idle();
        Duration wanted = value(name).equals("0") ? most : duration(name, value(name));
        return wanted.isZero() || wanted.compareTo(most) > 0 ? most : wanted;
    }

    /// Sets the isolation level and the access mode.
    ///
    /// @param lasting for the transactions to come, rather than for this one
    void setModes(ConnectionStatement.Modes given, boolean lasting) {
        String isolation = given.isolation();
        Boolean readOnly = given.readOnly();
        if (!lasting) {
            modes =
                    new ConnectionStatement.Modes(
                            isolation != null ? isolation : isolation(),
                            readOnly != null ? readOnly : isReadOnly());
            return;
        }
        if (isolation != null) {
            values.put("default_transaction_isolation", isolation);
        }
        if (readOnly != null) {
            values.put("default_transaction_read_only", readOnly ? "on" : "off");
        }
    }

    void endTransaction(boolean committed) {
        history.end(committed);
        modes = new ConnectionStatement.Modes(null, null);
    }

    private String isolation() {
        return Objects.requireNonNullElse(
                modes.isolation(), value("default_transaction_isolation"));
    }

    /// Whether all statements of a block see the same commits.
    boolean keepsSnapshot() {
        return !isolation().endsWith("committed");
    }

    boolean isReadOnly() {
        return Objects.requireNonNullElse(
                modes.readOnly(), value("default_transaction_read_only").equals("on"));
    }
}
