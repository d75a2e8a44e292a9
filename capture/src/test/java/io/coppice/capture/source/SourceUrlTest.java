package io.coppice.capture.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SourceUrlTest {
    @Test
    void readsEscapesAndGivesThemBack() {
        SourceUrl url =
                SourceUrl.parse(
                        "postgres://a%20b:p@ss+%2F:@[::1]:6000/my%20db?sslmode=verify-full&sslrootcert=/etc/ca.pem");
        assertThat(url)
                .isEqualTo(
                        new SourceUrl(
                                "[::1]",
                                6000,
                                "my db",
                                "a b",
                                "p@ss+/:",
                                Map.of("sslmode", "verify-full", "sslrootcert", "/etc/ca.pem")));
        assertThat(SourceUrl.parse(url.revealed())).isEqualTo(url);
        assertThat(url)
                .hasToString(
                        "postgresql://a%20b@[::1]:6000/my%20db?sslmode=verify-full&sslrootcert=/etc/ca.pem");
    }

    @Test
    void aRefusalNeverQuotesThePassword() {
        for (String text :
                List.of(
                        "postgresql://u:hunter2%zz@h/d",
                        "postgresql://u:hunter2/x@h/d",
                        "mysql://u:hunter2@h/d",
                        "postgresql://u:hunter2@h/d?socketFactory=x",
                        "postgresql://u:hunter2@h:99999/d")) {
            assertThatThrownBy(() -> SourceUrl.parse(text))
                    .isInstanceOf(CoppiceException.class)
                    .hasMessageNotContaining("hunter2")
                    .hasNoCause();
        }
    }
}
