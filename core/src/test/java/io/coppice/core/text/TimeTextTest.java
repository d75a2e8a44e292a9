package io.coppice.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.time.ZoneOffsets;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeTextTest {
    private static final ZoneOffsets ROME = ZoneOffsets.of(ZoneId.of("Europe/Rome"));

    private final TimeParser parser = new TimeParser();

    @ParameterizedTest
    @CsvSource({
        "2024-01-31 22:00:00.25, 2024-01-31 22:00:00.250",
        "2024-01-31T22:00:00.9999999999Z, 2024-01-31 23:00:00.999",
        "2024-01-31 22:00:00+08, 2024-01-31 15:00:00.000",
        "2024-01-31 22:00:00-05:30, 2024-02-01 04:30:00.000",
        "2024/1/3 7:05, 2024-01-03 07:05:00.000",
        "0001-01-01, 0001-01-01 00:00:00.000",
        "1969-12-31 23:59:59.5, 1969-12-31 23:59:59.500",
        "1557055415.5, 2019-05-05 13:23:35.500"
    })
    void readsTimestampsOnTheZonesClocks(String text, String printed) {
        assertThat(parser.timestamp(text.getBytes(UTF_8), 0, text.length(), 3, ROME)).isTrue();
        TextBuffer out = new TextBuffer();
        TimePrinter.timestamp(out, parser.value(), 3, ROME);
        assertThat(out).hasToString(printed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "2024-02-30", "2024-01-31 24:00:00", "2024-01-31 ", "2024-13-01"})
    void refusesWhatTheCalendarLacks(String text) {
        assertThat(parser.timestamp(text.getBytes(UTF_8), 0, text.length(), 0, ROME)).isFalse();
        assertThat(parser.date(text.getBytes(UTF_8), 0, text.length())).isFalse();
    }
}
