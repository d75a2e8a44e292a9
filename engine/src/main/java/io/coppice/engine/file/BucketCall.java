package io.coppice.engine.file;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.engine.access.Rights;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableArguments;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.output.OutputFormat;
import io.coppice.io.s3.Bucket;
import io.coppice.io.s3.S3Address;
import io.coppice.io.s3.S3Login;
import io.coppice.sql.syntax.Right;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The arguments of `s3(...)`, for a user who may call it.
///
/// @param format absent for `auto`, as the structure is
public record BucketCall(
        S3Address address, S3Login login, @Nullable String format, @Nullable String structure) {
    private static final String USAGE =
            "s3(url [, NOSIGN | key id, secret key [, session token]] [, format [, structure]])";

    /// No format's name is this long, and no session's token this short.
    private static final int SHORTEST_TOKEN = 50;

    public static BucketCall of(List<Literal> arguments, PlanningContext context) {
        return of(TableArguments.strings(arguments, 1, 6, USAGE), USAGE, context);
    }

    /// The same arguments of another function.
    public static BucketCall of(List<String> texts, String usage, PlanningContext context) {
        context.rights().require(Right.S3, null);
        S3Login login = new S3Login.Ambient();
        int next = 1;
        if (texts.size() > 1 && texts.get(1).equalsIgnoreCase("NOSIGN")) {
            login = new S3Login.Anonymous();
            next = 2;
        } else if (texts.size() > 2 && !isFormat(texts.get(1))) {
            boolean hasToken = texts.size() > 3 && texts.get(3).length() >= SHORTEST_TOKEN;
            login = new S3Login.Keys(texts.get(1), texts.get(2), hasToken ? texts.get(3) : null);
            next = hasToken ? 4 : 3;
            TableArguments.keepOutOfViews(texts.get(2), context);
        }
        // What stands in the format's place may be a key, so the error does not repeat it.
        if (texts.size() > next + 2 || (texts.size() > next && !isFormat(texts.get(next)))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Write " + usage + ". A format has a name such as CSV or Parquet");
        }
        checkRights(login, context.rights());
        return new BucketCall(
                S3Address.parse(texts.getFirst()),
                login,
                optional(texts, next),
                optional(texts, next + 1));
    }

    /// The server's own credentials may open more than the right to reach a bucket should.
    public static void checkRights(S3Login login, Rights rights) {
        rights.require(Right.S3, null);
        if (login instanceof S3Login.Ambient) {
            rights.requireAdmin();
        }
    }

    private static @Nullable String optional(List<String> texts, int place) {
        return place >= texts.size() || texts.get(place).equalsIgnoreCase("auto")
                ? null
                : texts.get(place);
    }

    private static boolean isFormat(String text) {
        return text.equalsIgnoreCase("auto")
                || succeeds(() -> InputFormat.named(text))
                || succeeds(() -> OutputFormat.named(text));
    }

    private static boolean succeeds(Supplier<Object> lookup) {
        try {
            Object _ = lookup.get();
            return true;
        } catch (CoppiceException _) {
            return false;
        }
    }

    /// A client that lasts as long as the statement's transaction.
    public Bucket open(PlanningContext context) {
        Bucket bucket = new Bucket(address, login, context.query()::checkAlive);
        context.onClose(bucket::close);
        return bucket;
    }

    /// The error for what could not be done, which is given as a verb.
    public CoppiceException failed(String action, IOException failure) {
        return new CoppiceException(
                ErrorCode.S3_ERROR,
                "Cannot " + action + " " + address + ": " + failure.getMessage(),
                failure);
    }
}
