package io.coppice.core.function.conversion;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.kernel.Loops;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.JsonText;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.value.JsonValueReader;
import io.coppice.core.value.JsonValueWriter;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Conversions from and to ClickHouse's `JSON` and Snowflake's `VARIANT`, and to `Dynamic` and
/// `Variant`.
final class DocumentConversions {
    private static final int COST = 100;

    private DocumentConversions() {}

    /// Null if the conversion is none of these, or is just the reading of text.
    static @Nullable Conversion of(
            DataType from, DataType to, Conversion.Mode mode, CallSite call) {
        if (from.base().equals(to.base())) {
            return null;
        }
        if (to.base() instanceof DynamicType dynamic) {
            return toDynamic(from, to, dynamic.variants(), mode, call);
        }
        if (from.isDocument() && !from.isJson() && to.isComposite()) {
            return unpacking(to, call.sessionZoneFor(to));
        }
        if (from.kind() == Kind.SEMI_STRUCTURED && to.kind() == Kind.STRING && !to.isProvided()) {
            return content(to);
        }
        if (from.kind() == Kind.SEMI_STRUCTURED && to.isJson()) {
            return Conversion.of(DataType.STRING, to, mode, null, call);
        }
        if (from.kind() == Kind.DOCUMENT
                && (to.kind() == Kind.STRING || to.isJson())
                && !to.isProvided()) {
            return TextConversions.printing(from, call.sessionZone())
                    .then(DataType.STRING, Conversion.of(DataType.STRING, to, mode, null, call));
        }
        boolean packs =
                to.kind() == Kind.DOCUMENT
                        ? from.isDocument()
                                || from.kind() == Kind.MAP
                                || !from.fieldNames().isEmpty()
                        : to.kind() == Kind.SEMI_STRUCTURED
                                && (from.kind() != Kind.STRING || mode != Conversion.Mode.ASSIGN);
        if (!packs) {
            return null;
        }
        JsonValueWriter writer = JsonValueWriter.held(from);
        return byRow(values -> (row, out) -> writer.write(values, row, out))
                .then(
                        DataType.STRING,
                        TextConversions.parsing(to, mode, true, call.sessionZoneFor(to)));
    }

    private static Conversion byRow(Function<Vector, Loops.RowPrinter> printer) {
        return new Conversion(
                (arguments, rows, scratch) ->
                        RowKernels.text(
                                rows,
                                32L * rows,
                                scratch,
                                printer.apply(arguments[0].flat(scratch))),
                BoundsRule.UNKNOWN,
                true,
                COST);
    }

    private static Conversion toDynamic(
            DataType from,
            DataType to,
            List<DataType> variants,
            Conversion.Mode mode,
            CallSite call) {
        if (from.isDynamic()) {
            return Conversion.NONE;
        }
        if (variants.isEmpty()
                && (from.kind() == Kind.SEMI_STRUCTURED || from.kind() == Kind.JSONB)) {
            return new Conversion(
                    (arguments, _, scratch) ->
                            DynamicValues.ofJson(arguments[0].asBytes(scratch), scratch),
                    BoundsRule.UNKNOWN,
                    false,
                    1);
        }
        if (!variants.isEmpty() && from.kind() == Kind.STRING) {
            return TextConversions.parsing(to, Conversion.Mode.CAST, true, call.sessionZone());
        }
        DataType held =
                variants.isEmpty()
                        ? (mode == Conversion.Mode.ASSIGN && call.constant(0) != null
                                ? asRead(from)
                                : from)
                        : variants.stream()
                                .filter(variant ->
                                        variant.bare().toString().equals(from.toString()))
                                .findFirst()
                                .or(() ->
                                        variants.stream()
                                                .filter(variant -> holds(variant, from))
                                                .findFirst())
                                .orElseThrow(() -> Conversion.impossible(from, to));
        return Conversion.of(
                        from,
                        held,
                        mode == Conversion.Mode.OR_DEFAULT ? Conversion.Mode.CAST : mode,
                        null,
                        call)
                .then(
                        held,
                        byRow(values -> {
                            DynamicValues wrapper = new DynamicValues(ZoneOffset.UTC);
                            return (row, out) -> wrapper.wrap(held, values, row, out);
                        }));
    }

    /// The type that a constant would have if it were read from text.
    private static DataType asRead(DataType type) {
        return type.isInteger() && type.bits() < Long.SIZE && type.kind() != Kind.BOOL
                ? DataType.INT64.withNullable(type.nullable())
                : type.withElements(
                        type.elements().stream().map(DocumentConversions::asRead).toList());
    }

    private static boolean holds(DataType wider, DataType type) {
        try {
            return CommonTypes.of(List.of(wider, type)).equals(wider.bare());
        } catch (CoppiceException _) {
            return false;
        }
    }

    /// A string's content, and any other value's JSON text. `null` is NULL.
    private static Conversion content(DataType to) {
        return new Conversion(
                (arguments, rows, scratch) -> {
                    Texts values = Texts.of(arguments[0], scratch);
                    JsonText json = new JsonText(values.bytes());
                    JsonValueReader reader = new JsonValueReader(to.stored(), ZoneOffset.UTC);
                    VectorBuilder out = new VectorBuilder(to.stored(), rows, scratch);
                    for (int row = 0; row < rows; row++) {
                        boolean _ =
                                reader.read(json.endingAt(values.end(row)), values.start(row), out);
                    }
                    return out.build();
                },
                BoundsRule.UNKNOWN,
                false,
                COST);
    }

    private static Conversion unpacking(DataType to, ZoneId zone) {
        return new Conversion(
                (arguments, rows, scratch) -> {
                    Texts values = Texts.of(arguments[0], scratch);
                    JsonText json = new JsonText(values.bytes());
                    JsonValueReader reader = new JsonValueReader(to.stored(), zone);
                    VectorBuilder out = new VectorBuilder(to.stored(), rows, scratch);
                    for (int row = 0; row < rows; row++) {
                        if (!reader.read(json.endingAt(values.end(row)), values.start(row), out)) {
                            throw ValueReader.of(to, zone)
                                    .refusal(values.bytes(), values.start(row), values.end(row));
                        }
                    }
                    return out.build();
                },
                BoundsRule.UNKNOWN,
                true,
                COST);
    }
}
