package io.coppice.core.function.url;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InternetDomainName;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Asks Guava's copy of the public suffix list, and remembers recent answers for one thread.
final class PublicSuffixes {
    private static final int SLOTS = 1024;

    private final byte[] @Nullable [] names = new byte[SLOTS][];
    private final boolean[] answers = new boolean[SLOTS];

    boolean has(byte[] text, int from, int to) {
        int slot = 0;
        for (int at = from; at < to; at++) {
            slot = 31 * slot + text[at];
        }
        slot &= SLOTS - 1;
        byte[] known = names[slot];
        if (known == null || !Arrays.equals(known, 0, known.length, text, from, to)) {
            String name = new String(text, from, to - from, UTF_8);
            names[slot] = Arrays.copyOfRange(text, from, to);
            answers[slot] =
                    InternetDomainName.isValid(name)
                            && InternetDomainName.from(name).isPublicSuffix();
        }
        return answers[slot];
    }
}
