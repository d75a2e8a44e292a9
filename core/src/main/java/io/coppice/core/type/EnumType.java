package io.coppice.core.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/// Enum8 or Enum16.
///
/// @param labels by rising value
public record EnumType(Kind kind, List<DataType.Label> labels) implements BaseType {
    public EnumType {
        long limit = kind == Kind.ENUM8 ? Byte.MAX_VALUE : Short.MAX_VALUE;
        Set<String> names = new HashSet<>();
        Set<Integer> values = new HashSet<>();
        for (DataType.Label label : labels) {
            if (label.value() > limit || label.value() < -limit - 1) {
                throw new CoppiceException(
                        ErrorCode.ARGUMENT_OUT_OF_BOUND,
                        "The value "
                                + label.value()
                                + " of '"
                                + label.name()
                                + "' does not fit "
                                + kind.sqlName());
            }
            if (!names.add(label.name()) || !values.add(label.value())) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The enum repeats the name or the value of '" + label.name() + "'");
            }
        }
        if (labels.isEmpty()) {
            throw new CoppiceException(ErrorCode.BAD_ARGUMENTS, "An enum needs at least one name");
        }
        labels = labels.stream().sorted(Comparator.comparingInt(DataType.Label::value)).toList();
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public String parameters() {
        return labels.stream()
                .map(label -> DataType.quote(label.name()) + " = " + label.value())
                .collect(Collectors.joining(", ", "(", ")"));
    }

    @Override
    public long minValue() {
        return labels.getFirst().value();
    }

    @Override
    public long maxValue() {
        return labels.getLast().value();
    }

    @Override
    public int width() {
        return kind == Kind.ENUM8 ? Byte.BYTES : Short.BYTES;
    }

    @Override
    public TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withMembers(List.of(), labels);
    }

    @Override
    public ValueParser parser(ZoneId sessionZone, boolean rounds) {
        return new LabelText(labels);
    }

    @Override
    public ErrorCode refusalCode() {
        return ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;
    }

    @Override
    public ValuePrinter printer(ZoneId sessionZone) {
        return new LabelText(labels);
    }
}
