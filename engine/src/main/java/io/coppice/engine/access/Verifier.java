package io.coppice.engine.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.saslprep.SASLprep;
import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ScramMechanism;
import com.ongres.scram.common.StringPreparation;
import com.ongres.stringprep.Option;
import com.ongres.stringprep.Profile;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.hash.Digests;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

    private static final ScramMechanism SCRAM = ScramMechanism.SCRAM_SHA_256;

    /// SASLprep's mappings without its prohibitions. Version 0.1 hashed a password so even where
    /// SASLprep refuses it, as for mixed directions of writing, and such verifiers are still
    /// stored.
    private static final Profile MAPPINGS_ONLY =
            new Profile() {
                @Override
                public Set<Option> profile() {
                    return EnumSet.of(
                            Option.ADDITIONAL_MAPPING, Option.MAP_TO_NOTHING, Option.NORMALIZE_KC);
                }

                @Override
                public int[] additionalMappingTable(int codePoint) {
                    return new SASLprep().additionalMappingTable(codePoint);
                }
            };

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
        byte[] salt = ScramFunctions.salt(SALT_BYTES, new SecureRandom());
        byte[] salted = salted(prepared(password), salt, ITERATIONS);
        return new Verifier(
                ITERATIONS, salt, storedKey(salted), ScramFunctions.serverKey(SCRAM, salted));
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

    /// Slow, on purpose. A stored verifier may come from a program that prepares passwords
    /// otherwise.
    public boolean matches(String password) {
        if (password.length() > LONGEST_PASSWORD) {
            return false;
        }
        return Stream.of(prepared(password), mapped(password), password)
                .distinct()
                .anyMatch(form ->
                        MessageDigest.isEqual(
                                storedKey, storedKey(salted(form, salt, iterations))));
    }

    /// Whether a client's proof shows that it knows the password.
    public boolean accepts(byte[] proof, String exchange) {
        return proof.length == KEY_BYTES
                && ScramFunctions.verifyClientProof(SCRAM, proof, storedKey, exchange);
    }

    /// The server's proof that it holds this verifier.
    public byte[] sign(String exchange) {
        return ScramFunctions.serverSignature(SCRAM, serverKey, exchange);
    }

    /// As PostgreSQL's clients do it: by SASLprep, or not at all where that fails.
    private static String prepared(String password) {
        if (mapped(password).isEmpty()) {
            return password;
        }
        String spaced = spaced(password);
        try {
            return new String(StringPreparation.SASL_PREPARATION.normalize(spaced.toCharArray()));
        } catch (IllegalArgumentException _) {
            return password;
        }
    }

    private static String mapped(String password) {
        // The blank keeps the result from being empty, which the library cannot handle.
        return MAPPINGS_ONLY.prepareQuery(" " + spaced(password)).substring(1);
    }

    /// SASLprep lists the zero-width space both as a blank and as nothing. PostgreSQL takes it as a
    /// blank.
    private static String spaced(String password) {
        return password.replace('\u200B', ' ');
    }

    /// The library would prepare the password once more.
    private static byte[] salted(String prepared, byte[] salt, int iterations) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(
                            new PBEKeySpec(prepared.toCharArray(), salt, iterations, 8 * KEY_BYTES))
                    .getEncoded();
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }

    private static byte[] storedKey(byte[] salted) {
        return ScramFunctions.storedKey(SCRAM, ScramFunctions.clientKey(SCRAM, salted));
    }

    public static byte[] hmac(byte[] key, String text) {
        return Digests.hmac(key, text.getBytes(UTF_8));
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
