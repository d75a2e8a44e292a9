package io.coppice.postgres.time;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.Civil;
import io.coppice.core.time.ZoneOffsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// PostgreSQL's names for time zones, and its way between instants and local times, in
/// microseconds.
public final class Zones {
    /// The abbreviations that PostgreSQL knows by default. Each line has minutes east of UTC, then
    /// the names of that offset.
    private static final String OFFSETS =
            """
            -600 hst taht; -570 mart; -540 akst gamt; -480 akdt pst; -420 mst pdt; -360 cst galt mdt
            -300 act cdt cot est pet; -240 amt ast bot edt; -210 nft nst; -150 ndt
            -180 adt bra brt clst gft pmst pyst uyt wgt; -120 brst fnt pmdt uyst wgst
            -60 azot egt fnst; 0 azost egst gmt uct ut utc wet z zulu; 60 bst cet met mez wat wetdst
            120 bdst cest cetdst eet ist mest mesz metdst sast; 180 eat eest eetdst fet idt; 210 irt
            240 msd mut ret sct; 270 aft; 300 must mvt pkt tft tjt uzt; 345 npt; 390 mmt
            360 almt bdt btt kgst pkst uzst xjt yekst; 420 almst cxt ict wast; 525 acwst
            480 awst bnt bort cct hkt myt pht wadt; 540 awsst jayt jst kst pwt ulast wdt; 570 acst cast
            600 aest chut ddut kdt ligt mpt pgt trut yapt; 630 acdt acsst cadt lhst sadt
            660 aedt aesst pont vut; 720 fjt gilt mht nzst nzt tvt wakt wft; 765 chast; 825 chadt
            780 fjst nzdt tot\
            """;

    /// The abbreviations that follow the changes of a zone.
    private static final String FOLLOWERS =
            """
            America/Argentina/Buenos_Aires art arst; America/Santiago clt; America/Guyana gyt
            America/Asuncion pyt; America/Caracas vet; Antarctica/Davis davt; Antarctica/Mawson mawt
            Asia/Yerevan amst; Asia/Anadyr anast anat; Asia/Baku azst azt; Asia/Tbilisi gest get
            Asia/Irkutsk irkst irkt; Asia/Bishkek kgt; Asia/Krasnoyarsk krast krat; Asia/Colombo lkt
            Asia/Magadan magst magt; Asia/Novosibirsk novst novt; Asia/Omsk omsst omst
            Asia/Kamchatka petst pett; Asia/Singapore sgt; Asia/Ashgabat tmt; Asia/Ulaanbaatar ulat
            Asia/Vladivostok vlast vlat; Asia/Yakutsk yakst yakt; Asia/Yekaterinburg yekt
            Atlantic/Stanley fkst fkt; Australia/Lord_Howe lhdt; Europe/Volgograd volt; Indian/Chagos iot
            Pacific/Rarotonga ckt; Pacific/Easter easst east; Pacific/Kosrae kost
            Pacific/Kiritimati lint; Pacific/Niue nut; Pacific/Fakaofo tkt\
            """;

    /// What an abbreviation means in the sessions of a zone that has its own use for it.
    private static final Map<String, Integer> LOCAL_MEANINGS =
            Map.ofEntries(
                    Map.entry("ist Asia/Kolkata", 330),
                    Map.entry("ist Asia/Calcutta", 330),
                    Map.entry("ist Europe/Dublin", 60),
                    Map.entry("ist Eire", 60),
                    Map.entry("cst Asia/Shanghai", 480),
                    Map.entry("cst PRC", 480),
                    Map.entry("cst Asia/Taipei", 480),
                    Map.entry("cst Asia/Macau", 480),
                    Map.entry("pst Asia/Manila", 480),
                    Map.entry("cst America/Havana", -300),
                    Map.entry("cdt America/Havana", -240));

    /// The abbreviations that both Java and the time zone database have, for the same zones.
    private static final Pattern SHOWN =
            Pattern.compile(
                    "UTC|GMT|BST|[CE]ES?T|WET|MSK|JST|KST|HKT|SAST|(?:[ECMPAN]|AK|NZ|AE|AC)[SD]T|AWST|HST|IST");

    /// A name, if any, and hours west of UTC.
    private static final Pattern POSIX =
            Pattern.compile("(?:[a-z]*|<[^>]*>)([-+]?)(\\d{1,2})(?::(\\d\\d?)(?::(\\d\\d?))?)?");

    private static final Pattern OFFSET =
            Pattern.compile("([-+])(\\d{1,9})(?::(\\d{1,9})?(?::(\\d{1,9})?)?)?");

    private static final Map<String, String> ABBREVIATIONS = new HashMap<>();
    private static final Map<String, String> NAMES = new HashMap<>();

    /// Moscow's standard time, which was an hour later for some years.
    private static final ZoneOffsets MSK = moscow(2);

    /// The same for reading local times: in the skipped hour, the abbreviation has its new meaning.
    private static final ZoneOffsets WRITTEN_MSK = moscow(1);

    static {
        for (String line : (OFFSETS + "\n" + FOLLOWERS).split("; |\n", -1)) {
            List<String> words = List.of(line.split(" ", -1));
            words.subList(1, words.size())
                    .forEach(word -> ABBREVIATIONS.put(word, words.getFirst()));
        }
        ZoneId.getAvailableZoneIds().forEach(id -> NAMES.put(id.toLowerCase(Locale.ROOT), id));
    }

    private Zones() {}

    private static ZoneOffsets moscow(int hourOfChange) {
        ZoneOffset three = ZoneOffset.ofHours(3);
        ZoneOffset four = ZoneOffset.ofHours(4);
        List<ZoneOffsetTransition> changes =
                List.of(
                        ZoneOffsetTransition.of(
                                LocalDateTime.of(2011, 3, 27, hourOfChange, 0), three, four),
                        ZoneOffsetTransition.of(LocalDateTime.of(2014, 10, 26, 2, 0), four, three));
        return new ZoneOffsets(
                ZoneId.of("Europe/Moscow"),
                ZoneRules.of(three, three, List.of(), changes, List.of()));
    }

    /// The offsets by which a zone's local times are read.
    public static ZoneOffsets written(ZoneOffsets zone) {
        return zone == MSK ? WRITTEN_MSK : zone;
    }

    /// The zone that is always so many seconds east of UTC.
    public static ZoneOffsets fixed(long offset) {
        if (Math.abs(offset) > ZoneOffset.MAX.getTotalSeconds()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "A time zone is at most 18 hours from UTC");
        }
        return ZoneOffsets.of(ZoneOffset.ofTotalSeconds((int) offset));
    }

    /// The zone of a text such as `+05:30` or `-0800`, which counts east of UTC, if it is one.
    static @Nullable ZoneOffsets ofOffset(String text) {
        Matcher parts = OFFSET.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        boolean run = !text.contains(":") && parts.group(2).length() > 2;
        int hours = count(parts.group(2)) / (run ? 100 : 1);
        int minutes = run ? count(parts.group(2)) % 100 : count(parts.group(3));
        int seconds = count(parts.group(4));
        if (hours > 15 || minutes > 59 || seconds > 59) {
            throw new CoppiceException(
                    ErrorCode.DATETIME_OVERFLOW,
                    "The time zone's offset " + text + " is out of range");
        }
        return fixed(
                (parts.group(1).equals("-") ? -1 : 1) * (hours * 3600L + minutes * 60L + seconds));
    }

    private static int count(@Nullable String digits) {
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    /// The zone of an offset east of UTC, or else of a name.
    public static ZoneOffsets offsetOrNamed(String text, ZoneId session) {
        ZoneOffsets zone = ofOffset(text);
        if (!text.isEmpty() && Character.isDigit(text.charAt(0))) {
            throw unknown(text);
        }
        return zone != null ? zone : named(text, session);
    }

    /// The zone of an abbreviation in lower case, if it is one.
    public static @Nullable ZoneOffsets abbreviated(String word, ZoneId session) {
        String meaning = ABBREVIATIONS.get(word);
        if (meaning == null) {
            return word.equals("msk") ? MSK : null;
        }
        return meaning.contains("/")
                ? ZoneOffsets.of(ZoneId.of(meaning))
                : fixed(
                        60L
                                * LOCAL_MEANINGS.getOrDefault(
                                        word + " " + session.getId(), Integer.valueOf(meaning)));
    }

    /// The zone of a full name or of POSIX's form `utc+3`, in lower case, if it is one.
    public static @Nullable ZoneOffsets spelledOut(String name) {
        String id = NAMES.get(name);
        if (id != null) {
            return ZoneOffsets.of(ZoneId.of(id));
        }
        Matcher posix = POSIX.matcher(name);
        if (!posix.matches()) {
            return null;
        }
        long west = 0;
        for (int part = 2; part <= 4; part++) {
            int count = count(posix.group(part));
            if (count > 59) {
                return null;
            }
            west = 60 * west + count;
        }
        return fixed(posix.group(1).equals("-") ? west : -west);
    }

    /// The zone that a function's argument names.
    public static ZoneOffsets named(String name, ZoneId session) {
        String word = name.toLowerCase(Locale.ROOT);
        ZoneOffsets zone = abbreviated(word, session);
        zone = zone != null ? zone : spelledOut(word);
        if (zone == null) {
            throw unknown(name);
        }
        return zone;
    }

    /// The zone whose calendar a function's argument names. For an abbreviation that follows a
    /// zone, it is that zone, summer time and all.
    public static ZoneOffsets calendar(String name, ZoneId session) {
        return ZoneOffsets.of(named(name, session).zone());
    }

    static CoppiceException unknown(String name) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                "The time zone \""
                        + name
                        + "\" is not recognized. Use a name such as 'UTC' or 'Europe/Rome'");
    }

    /// What a zone's time is called at an instant, as `CEST`. Java lacks the names of the time zone
    /// database, so this refuses where it cannot be sure of one.
    public static String abbreviation(ZoneOffsets zone, long instant) {
        ZoneId id = zone.zone();
        int offset = offsetAt(zone, instant);
        if (id.getId().matches("Etc/GMT[-+][1-9].*")) {
            TextBuffer digits = new TextBuffer();
            Times.printOffset(offset, digits);
            return digits.toString();
        }
        boolean summer =
                id.getRules()
                        .isDaylightSavings(
                                Instant.ofEpochSecond(Math.floorDiv(instant, Times.SECOND)));
        String name = TimeZone.getTimeZone(id).getDisplayName(summer, TimeZone.SHORT, Locale.US);
        ZoneOffsets meant =
                SHOWN.matcher(name).matches()
                        ? abbreviated(name.toLowerCase(Locale.ROOT), id)
                        : null;
        if (meant == null
                || offsetAt(meant, instant) != offset
                || (instant < 0 && !zone.isFixed())) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The abbreviation of the time zone "
                            + id
                            + " at that time is not known. Show its offset, with OF");
        }
        return name;
    }

    /// Seconds east of UTC.
    public static int offsetAt(ZoneOffsets zone, long instant) {
        return zone.offsetAt(Math.floorDiv(instant, Times.SECOND));
    }

    /// What a zone's clocks read at an instant. An infinity stays.
    public static long toLocal(ZoneOffsets zone, long instant) {
        return Times.isFinite(instant) ? instant + offsetAt(zone, instant) * Times.SECOND : instant;
    }

    /// The offset of a local time. One that the clocks skip has the offset from before the change,
    /// and one that they repeat has the offset from after it.
    public static int offsetOfLocal(ZoneOffsets named, long local) {
        ZoneOffsets zone = written(named);
        long second = Math.floorDiv(local, Times.SECOND);
        long dayBefore = second - Civil.SECONDS_PER_DAY;
        long change = zone.nextTransition(dayBefore);
        return zone.offsetAt(
                change <= second + Civil.SECONDS_PER_DAY && second - zone.offsetAt(change) >= change
                        ? change
                        : dayBefore);
    }

    public static long toInstant(ZoneOffsets zone, long local) {
        return local - offsetOfLocal(zone, local) * Times.SECOND;
    }
}
