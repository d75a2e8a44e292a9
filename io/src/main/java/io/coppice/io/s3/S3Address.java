package io.coppice.io.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.net.URI;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Where an object or a folder of objects lies. These spellings are taken:
///
/// ```
/// https://BUCKET.s3.REGION.amazonaws.com/KEY     the bucket in the host's name
/// http://HOST:PORT/BUCKET/KEY                    the bucket in the path
/// s3://BUCKET/KEY                                at Amazon
/// ```
///
/// @param endpoint the scheme, the host without the bucket, and the port
/// @param hosted whether requests put the bucket into the host's name
/// @param key without a slash at either end
public record S3Address(URI endpoint, boolean hosted, String bucket, String key) {
    private static final Pattern URL =
            Pattern.compile(
                    "(?is)(https?|s3)://([a-z0-9._-]+|\\[[0-9a-f:]+])(:[0-9]{1,5})?(?:/(.*?))?/*");
    private static final Pattern HOSTED =
            Pattern.compile("(.+)\\.(s3[.-](?:.+\\.)?amazonaws\\.com(?:\\.cn)?|s3[.-].+\\..+)");
    private static final Pattern REGIONAL =
            Pattern.compile("s3(?:[.-](?:fips|dualstack))*[.-]([a-z]{2}(?:-[a-z]+)+-[0-9]+)\\..+");
    private static final URI AMAZON = URI.create("https://s3.amazonaws.com");

    /// An error does not repeat the text, which may be a secret in the wrong place.
    public static S3Address parse(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches() || url.matches("(?is).*\\?.*(signature|credential|versionId)=.*")) {
            throw invalid();
        }
        String scheme = parts.group(1).toLowerCase(Locale.ROOT);
        String host = parts.group(2).toLowerCase(Locale.ROOT);
        String port = parts.group(3) == null ? "" : parts.group(3);
        try {
            String path =
                    parts.group(4) == null
                            ? ""
                            : URLDecoder.decode(parts.group(4).replace("+", "%2B"), UTF_8);
            Matcher hosted = HOSTED.matcher(host);
            String[] bucketAndKey = (path + "/").split("/", 2);
            S3Address address =
                    scheme.equals("s3")
                            ? new S3Address(AMAZON, true, host, path)
                            : hosted.matches()
                                    ? new S3Address(
                                            URI.create(scheme + "://" + hosted.group(2) + port),
                                            true,
                                            hosted.group(1),
                                            path)
                                    : new S3Address(
                                            URI.create(scheme + "://" + host + port),
                                            false,
                                            bucketAndKey[0],
                                            bucketAndKey[1].replaceFirst("/$", ""));
            if (!address.bucket.matches("[A-Za-z0-9][A-Za-z0-9._-]{2,254}")
                    || address.endpoint.getHost() == null
                    || (scheme.equals("s3") && !port.isEmpty())) {
                throw invalid();
            }
            return address;
        } catch (IllegalArgumentException _) {
            throw invalid();
        }
    }

    private static CoppiceException invalid() {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                "That is no address in a bucket. Write https://bucket.s3.region.amazonaws.com/path or http://host:port/bucket/path, and give the keys as arguments of their own");
    }

    /// Whether it names Amazon, and leaves the region open.
    boolean isGlobal() {
        return endpoint.equals(AMAZON);
    }

    /// The region that the host's name tells.
    @Nullable String region() {
        Matcher regional = REGIONAL.matcher(endpoint.getHost());
        return regional.matches() ? regional.group(1) : null;
    }

    /// The address of another key in the same bucket.
    public S3Address at(String other) {
        return new S3Address(endpoint, hosted, bucket, other);
    }

    /// The key of something inside this folder.
    public String keyOf(String name) {
        return key.isEmpty() ? name : key + "/" + name;
    }

    /// A text that [#parse] reads back.
    @Override
    public String toString() {
        return (hosted
                        ? endpoint.getScheme() + "://" + bucket + "." + endpoint.getAuthority()
                        : endpoint + "/" + bucket)
                + "/"
                + key.replace("%", "%25");
    }
}
