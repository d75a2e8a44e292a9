package io.coppice.core.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.Comparator;
import java.util.List;

/// `Dynamic`, whose every value has a type of its own, or `Variant(...)`, where that is one of a
/// list. Both hold NULL, though their names do not say so.
///
/// @param variants in the order of their names; none for `Dynamic`
public record DynamicType(List<DataType> variants, int maxTypes) implements BaseType {
    public static final int USUAL_TYPES = 32;

    public DynamicType {
        variants =
                variants.stream()
                        .distinct()
                        .sorted(Comparator.comparing(DataType::toString))
                        .toList();
    }

    public static DataType dynamic(int maxTypes) {
        return DataType.of(new DynamicType(List.of(), maxTypes)).withNullable(true);
    }

    public static DataType variant(List<DataType> variants) {
        for (DataType variant : variants) {
            if (variant.nullable() || variant.isDynamic()) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "A Variant holds NULL by itself, and cannot hold " + variant);
            }
        }
        return DataType.of(new DynamicType(variants, USUAL_TYPES)).withNullable(true);
    }

    /// Which of a Variant's types a value's is.
    public int placeOf(DataType type) {
        return variants.stream()
                .map(variant -> variant.bare().toString())
                .toList()
                .indexOf(type.bare().toString());
    }

    @Override
    public Kind kind() {
        return variants.isEmpty() ? Kind.DYNAMIC : Kind.VARIANT;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String parameters() {
        return !variants.isEmpty()
                ? new TupleType(variants, List.of()).parameters()
                : maxTypes == USUAL_TYPES ? "" : "(max_types=" + maxTypes + ")";
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withSize(maxTypes, 0).withMembers(variants, List.of());
    }

    @Override
    public String refusalCause(int length) {
        return "it is a value of none of these types";
    }

    @Override
    public String keyFunction(Likeness question) {
        return "_dynamicKey";
    }
}
