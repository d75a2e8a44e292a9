package io.coppice.engine.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/// What is kept of a password: SCRAM-SHA-256's salted and stretched keys (RFC 5802 and 7677). They
/// check a password or a client's proof of it, and are not enough to log in.
public final class Verifier {
    private static final String PREFIX = "SCRAM-SHA-256$";

    /// Eight times PostgreSQL's. Its clients do this work for each connection, and some refuse much
    /// more.
    private static final int ITERATIONS = 32_768;

    private static final int LEAST_ITERATIONS = 4096;
    private static final int SALT_BYTES = 16;
    private static final int KEY_BYTES = 32;
    private static final int LONGEST_PASSWORD = 1024;
    private static final Pattern TEXT =
            Pattern.compile(
                    "SCRAM-SHA-256\\$([0-9]{4,6}):((?:[A-Za-z0-9+/]{4}){2,32}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?)\\$([A-Za-z0-9+/]{43}=):([A-Za-z0-9+/]{43}=)");

    // The two mappings of SASLprep (RFC 4013), which clients apply too.
    private static final Pattern SPACES =
            Pattern.compile("[\\xA0\\x{1680}\\x{2000}-\\x{200B}\\x{202F}\\x{205F}\\x{3000}]");
    private static final Pattern INVISIBLE =
            Pattern.compile(
                    "[\\xAD\\x{34F}\\x{1806}\\x{180B}-\\x{180D}\\x{200C}\\x{200D}\\x{2060}\\x{FE00}-\\x{FE0F}\\x{FEFF}]");

    /// With one of these, SASLprep fails and clients take the password as it is. It knows the
    /// characters of Unicode 3.2, which has no emoji.
    private static final Pattern UNPREPARED =
            Pattern.compile("[\\p{Cc}\\p{Co}\\p{Cn}\\x{1F000}-\\x{1FFFF}]");

    private final int iterations;
    private final byte[] salt;
    private final byte[] storedKey;
    private final byte[] serverKey;

    private Verifier(int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
        this.iterations = iterations;
        this.salt = salt;
        this.storedKey = storedKey;
        this.serverKey = serverKey;
    }

    /// Hashes a password. One that is a verifier's text already, as psql's `\password` sends, is
    /// taken as that.
    public static Verifier of(String password) {
        if (password.startsWith(PREFIX)) {
            return parse(password);
        }
        if (password.length() > LONGEST_PASSWORD) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A password has at most " + LONGEST_PASSWORD + " characters");
        }
        byte[] salt = new byte[SALT_BYTES];
        new SecureRandom().nextBytes(salt);
        byte[] salted = salted(password, salt, ITERATIONS);
        return new Verifier(
                ITERATIONS, salt, sha256(hmac(salted, "Client Key")), hmac(salted, "Server Key"));
    }

    /// One that nothing matches, and that costs and looks the same as a real one. It keeps a client
    /// from learning which users exist.
    public static Verifier decoy(byte[] secret, String user) {
        return new Verifier(
                ITERATIONS,
                Arrays.copyOf(hmac(secret, user), SALT_BYTES),
                new byte[KEY_BYTES],
                new byte[KEY_BYTES]);
    }

    static Verifier parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(1)) < LEAST_ITERATIONS) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A password that starts with "
                            + PREFIX
                            + " must be a verifier as PostgreSQL writes it, of 4096 to 999999 iterations");
        }
        Base64.Decoder base64 = Base64.getDecoder();
        return new Verifier(
                Integer.parseInt(parts.group(1)),
                base64.decode(parts.group(2)),
                base64.decode(parts.group(3)),
                base64.decode(parts.group(4)));
    }

    /// As PostgreSQL writes it.
    String text() {
        return PREFIX
                + iterations
                + ":"
                + salt()
                + "$"
                + base64(storedKey)
                + ":"
                + base64(serverKey);
    }

    public int iterations() {
        return iterations;
    }

    /// In Base64.
    public String salt() {
        return base64(salt);
    }

    /// Slow, on purpose.
    public boolean matches(String password) {
        return password.length() <= LONGEST_PASSWORD
                && MessageDigest.isEqual(
                        storedKey, sha256(hmac(salted(password, salt, iterations), "Client Key")));
    }

    /// Whether a client's proof shows that it knows the password.
    public boolean accepts(byte[] proof, String exchange) {
        if (proof.length != KEY_BYTES) {
            return false;
        }
        byte[] clientKey = hmac(storedKey, exchange);
        for (int i = 0; i < KEY_BYTES; i++) {
            clientKey[i] ^= proof[i];
        }
        return MessageDigest.isEqual(storedKey, sha256(clientKey));
    }

    /// The server's proof that it holds this verifier, in Base64.
    public String sign(String exchange) {
        return base64(hmac(serverKey, exchange));
    }

    private static byte[] salted(String password, byte[] salt, int iterations) {
        String prepared =
                UNPREPARED.matcher(password).find()
                        ? ""
                        : Normalizer.normalize(
                                INVISIBLE
                                        .matcher(SPACES.matcher(password).replaceAll(" "))
                                        .replaceAll(""),
                                Normalizer.Form.NFKC);
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(
                            new PBEKeySpec(
                                    (prepared.isEmpty() ? password : prepared).toCharArray(),
                                    salt,
                                    iterations,
                                    8 * KEY_BYTES))
                    .getEncoded();
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }

    public static byte[] hmac(byte[] key, String text) {
        return Digests.hmac(key, text.getBytes(UTF_8));
    }

    private static byte[] sha256(byte[] bytes) {
        return Digests.sha256().digest(bytes);
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
