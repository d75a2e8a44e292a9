package io.coppice.lake;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.engine.file.BucketCall;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableArguments;
import io.coppice.engine.spi.TableFunction;
import io.coppice.lake.folder.BucketFolder;
import io.coppice.lake.folder.LocalFolder;
import io.coppice.lake.folder.TableFolder;
import io.coppice.lake.metadata.MetadataFiles;
import io.coppice.lake.metadata.TableMetadata;
import io.coppice.lake.scan.IcebergSource;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Right;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Adds `iceberg()`, and ClickHouse's `icebergLocal()` and `icebergS3()`.
public final class LakeExtension implements Extension {
    private static final String IN_BUCKET =
            "iceberg(url [, NOSIGN | key id, secret key [, session token]])";

    @Override
    public Map<String, TableFunction> tableFunctions() {
        return Map.of(
                "iceberg",
                LakeExtension::anywhere,
                "iceberglocal",
                LakeExtension::local,
                "icebergs3",
                LakeExtension::inBucket);
    }

    private static Table anywhere(List<Literal> arguments, PlanningContext context) {
        String place =
                TableArguments.strings(arguments, 1, 5, "iceberg(path) or " + IN_BUCKET).getFirst();
        return place.contains("://") && !place.startsWith("file:")
                ? inBucket(arguments, context)
                : local(arguments, context);
    }

    private static Table local(List<Literal> arguments, PlanningContext context) {
        context.rights().require(Right.FILE, null);
        List<String> texts = TableArguments.strings(arguments, 1, 2, "iceberg(path)");
        if (texts.getFirst().contains("://") && !texts.getFirst().startsWith("file:")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "icebergLocal takes a path. For a bucket, write " + IN_BUCKET);
        }
        checkFormat(texts.size() > 1 ? texts.get(1) : null, null);
        return open(new LocalFolder(context.files()), LocalFolder.path(texts.getFirst()), context);
    }

    private static Table inBucket(List<Literal> arguments, PlanningContext context) {
        BucketCall call =
                BucketCall.of(
                        TableArguments.strings(arguments, 1, 6, IN_BUCKET), IN_BUCKET, context);
        checkFormat(call.format(), call.structure());
        return open(
                new BucketFolder(call.open(context), call.address()),
                call.address().key(),
                context);
    }

    private static void checkFormat(@Nullable String format, @Nullable String structure) {
        if (structure != null || (format != null && !format.matches("(?i)Parquet|auto"))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "An Iceberg table states its own format and columns. Leave them out");
        }
    }

    private static Table open(TableFolder folder, String path, PlanningContext context) {
        Settings settings = context.settings();
        long id = Long.parseLong(settings.value(KnownSettings.ICEBERG_SNAPSHOT_ID));
        long time = Long.parseLong(settings.value(KnownSettings.ICEBERG_TIMESTAMP_MS));
        if (id != 0 && time != 0) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Set either iceberg_snapshot_id or iceberg_timestamp_ms, but not both");
        }
        TableMetadata table = MetadataFiles.open(folder, path);
        return new IcebergSource(
                table,
                id != 0
                        ? table.snapshot(id)
                        : time != 0 ? table.snapshotAt(time) : table.current());
    }
}
