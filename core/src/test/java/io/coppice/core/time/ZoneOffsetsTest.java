package io.coppice.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ZoneOffsetsTest {
    @Test
    void agreesWithTheJdkRulesUpToTheYear9999() {
        Random random = new Random(2);
        for (String name : List.of("Europe/Rome", "America/Sao_Paulo", "Australia/Lord_Howe")) {
            ZoneRules rules = ZoneId.of(name).getRules();
            ZoneOffsets offsets = ZoneOffsets.of(ZoneId.of(name));
            for (int i = 0; i < 10_000; i++) {
                long second = random.nextLong(-6_000_000_000L, i % 2 == 0 ? 4L << 30 : 253L << 30);
                Instant instant = Instant.ofEpochSecond(second);
                var next = rules.nextTransition(instant);
                assertThat(offsets.offsetAt(second))
                        .isEqualTo(rules.getOffset(instant).getTotalSeconds());
                assertThat(offsets.nextTransition(second))
                        .isEqualTo(next == null ? Long.MAX_VALUE : next.toEpochSecond());
                long local = offsets.toLocal(second);
                assertThat(offsets.toLocal(offsets.toInstant(local))).isEqualTo(local);
            }
        }
    }

    @Test
    void repeatedReadingIsTheEarlierInstant() {
        assertThat(ZoneOffsets.of(ZoneId.of("Europe/Rome")).toInstant(second("2023-10-29T02:30")))
                .isEqualTo(second("2023-10-29T00:30"));
    }

    @Test
    void dayWithSkippedMidnightStartsAtOne() {
        ZoneOffsets zone = ZoneOffsets.of(ZoneId.of("America/Sao_Paulo"));
        assertThat(zone.toLocal(zone.startOfDay(Civil.epochDay(2018, 11, 4))))
                .isEqualTo(second("2018-11-04T01:00"));
    }

    private static long second(String reading) {
        return LocalDateTime.parse(reading).toEpochSecond(ZoneOffset.UTC);
    }
}
