package io.coppice.io.s3;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.io.Glob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import javax.xml.stream.XMLStreamException;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.AbortMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/// A client of one bucket, which several threads may share. A request that is cut, throttled or
/// answered with a server's error is repeated, after ever longer waits.
///
/// A missing object is a [NoSuchFileException], and one that should not be there a
/// [FileAlreadyExistsException]. No message holds a key of the login.
public final class Bucket implements AutoCloseable {
    private static final int ATTEMPTS = 8;
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

    private final S3Address address;
    private final S3Client client;

    /// Makes no request yet.
    ///
    /// @param checkCancelled runs before each attempt, and throws to end the work
    public Bucket(S3Address address, S3Login login, Runnable checkCancelled) {
        this.address = address;
        S3ClientBuilder builder =
                S3Client.builder()
                        .httpClientBuilder(
                                UrlConnectionHttpClient.builder()
                                        .connectionTimeout(CONNECT_TIMEOUT)
                                        .socketTimeout(LONGEST_SILENCE))
                        .defaultsMode(DefaultsMode.LEGACY)
                        .credentialsProvider(credentials(login))
                        .region(region(address))
                        .forcePathStyle(!address.hosted())
                        // Many stores lack Amazon's newer checksums. Each upload carries its MD5
                        // instead.
                        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                        .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                        // An answer that is cut may show only as XML that does not end.
                        .overrideConfiguration(all ->
                                all.retryStrategy(
                                                AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                                        .maxAttempts(ATTEMPTS)
                                                        .circuitBreakerEnabled(false)
                                                        .retryOnExceptionOrCauseInstanceOf(
                                                                XMLStreamException.class)
                                                        .build())
                                        .addExecutionInterceptor(
                                                new ExecutionInterceptor() {
                                                    @Override
                                                    public void beforeTransmission(
                                                            Context.BeforeTransmission request,
                                                            ExecutionAttributes attributes) {
                                                        // A cancelled upload must still be able to
                                                        // clean up.
                                                        if (!(request.request()
                                                                instanceof
                                                                AbortMultipartUploadRequest)) {
                                                            checkCancelled.run();
                                                        }
                                                    }
                                                }));
        client =
                (address.isGlobal()
                                ? builder.crossRegionAccessEnabled(true)
                                : builder.endpointOverride(address.endpoint()))
                        .build();
    }

    private static AwsCredentialsProvider credentials(S3Login login) {
        return switch (login) {
            case S3Login.Ambient _ -> DefaultCredentialsProvider.builder().build();
            case S3Login.Anonymous _ -> AnonymousCredentialsProvider.create();
            case S3Login.Keys keys ->
                    StaticCredentialsProvider.create(
                            keys.sessionToken() == null
                                    ? AwsBasicCredentials.create(keys.id(), keys.secret())
                                    : AwsSessionCredentials.create(
                                            keys.id(), keys.secret(), keys.sessionToken()));
        };
    }

    /// The machine's metadata is not asked: its region says nothing about a bucket's.
    private static Region region(S3Address address) {
        String named = address.region();
        return named != null
                ? Region.of(named)
                : new AwsRegionProviderChain(
                                new SystemSettingsRegionProvider(),
                                new AwsProfileRegionProvider(),
                                () -> Region.US_EAST_1)
                        .getRegion();
    }

    public BucketObject object(String key) {
        return new BucketObject(this, key);
    }

    /// The sizes of all objects whose keys start with a prefix, by key.
    public NavigableMap<String, Long> list(String prefix) throws IOException {
        return call(
                prefix,
                s3 -> {
                    NavigableMap<String, Long> sizes = new TreeMap<>();
                    for (ListObjectsV2Response page :
                            s3.listObjectsV2Paginator(list -> list.bucket(name()).prefix(prefix))) {
                        page.contents().forEach(object -> sizes.put(object.key(), object.size()));
                    }
                    return sizes;
                });
    }

    /// The objects that its address means, as [Glob] finds files. Each is named `BUCKET/KEY`.
    public Glob.Matches expand() throws IOException {
        String pattern = address.key();
        String prefix = pattern.split("[*?{]", 2)[0];
        if (prefix.equals(pattern)) {
            BucketObject single = object(pattern);
            if (!pattern.isEmpty() && single.exists()) {
                return new Glob.Matches(
                        address.toString(),
                        List.of(new Glob.Match(single, name() + "/" + pattern)),
                        true);
            }
            prefix = address.keyOf("");
            pattern = address.keyOf("**");
        }
        List<String> keys = Glob.among(list(prefix).keySet(), pattern);
        if (keys.isEmpty()) {
            throw new CoppiceException(ErrorCode.FILE_DOESNT_EXIST, "No file matches " + address);
        }
        return new Glob.Matches(
                address.toString(),
                keys.stream().map(key -> new Glob.Match(object(key), name() + "/" + key)).toList(),
                false);
    }

    String name() {
        return address.bucket();
    }

    String describe(String key) {
        return address.at(key).toString();
    }

    /// Makes requests about a key.
    <T> T call(String key, Function<S3Client, T> requests) throws IOException {
        try {
            return requests.apply(client);
        } catch (AwsServiceException refusal) {
            // The server's own words may repeat the keys, so only its code is passed on.
            String code =
                    refusal.awsErrorDetails() == null
                            ? null
                            : refusal.awsErrorDetails().errorCode();
            String answer =
                    "the server answers "
                            + refusal.statusCode()
                            + (code != null && code.matches("[A-Za-z.]{1,60}") ? " " + code : "");
            throw switch (refusal.statusCode()) {
                case 401, 403 ->
                        new IOException(
                                answer + ". Check the keys, and their rights on the bucket");
                case 404 ->
                        "NoSuchBucket".equals(code)
                                ? new IOException(answer + ". Create the bucket first")
                                : new NoSuchFileException(describe(key), null, answer);
                case 412 -> new FileAlreadyExistsException(describe(key), null, answer);
                default -> new IOException(answer);
            };
        } catch (SdkException failure) {
            throw new IOException(
                    String.valueOf(failure.getMessage()).startsWith("Unable to load credentials")
                            ? "there are no credentials. Give the keys in the statement, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                            : failure.getMessage());
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
