package dev.penstock.connector.format.parquet;

import com.google.common.base.Ascii;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The types that hold the values of files whose schemas differ, with nothing lost. */
final class CommonTypes {
    private static final List<List<Scalar>> LADDERS = List.of(
            List.of(Scalar.TINYINT, Scalar.SMALLINT, Scalar.INTEGER, Scalar.BIGINT),
            List.of(Scalar.UTINYINT, Scalar.USMALLINT, Scalar.UINTEGER, Scalar.BIGINT),
            List.of(Scalar.DATE, Scalar.TIMESTAMP_S, Scalar.TIMESTAMP_MS, Scalar.TIMESTAMP, Scalar.TIMESTAMP_NS),
            List.of(Scalar.FLOAT, Scalar.DOUBLE));
    private static final Map<DataType, Integer> DIGITS = Map.of(
            Scalar.TINYINT, 3, Scalar.UTINYINT, 3, Scalar.SMALLINT, 5, Scalar.USMALLINT, 5,
            Scalar.INTEGER, 10, Scalar.UINTEGER, 10, Scalar.BIGINT, 19, Scalar.UBIGINT, 20);
    private static final int DOUBLE_DIGITS = 15;

    private CommonTypes() {}

    /** The earlier files' columns, widened as the next file's need, and then those that it adds. */
    static List<Column> unite(List<Column> earlier, List<Column> next, String file) {
        Map<String, Column> all = new LinkedHashMap<>();
        Stream.concat(earlier.stream(), next.stream())
                .forEach(column -> all.merge(Ascii.toLowerCase(column.name()), column, (left, right) ->
                        left.withType(unite(left.type(), right.type(), left.name(), file))));
        return List.copyOf(all.values());
    }

    private static DataType unite(DataType left, DataType right, String column, String file) {
        if (left.equals(right) || left == Scalar.NULL || right == Scalar.NULL) {
            return left == Scalar.NULL ? right : left;
        }
        if (left instanceof DataType.ListOf first && right instanceof DataType.ListOf second) {
            return new DataType.ListOf(unite(first.element(), second.element(), column, file));
        }
        if (left instanceof DataType.MapOf first && right instanceof DataType.MapOf second) {
            return new DataType.MapOf(
                    unite(first.key(), second.key(), column, file), unite(first.value(), second.value(), column, file));
        }
        if (left instanceof DataType.Struct first && right instanceof DataType.Struct second) {
            return new DataType.Struct(unite(first.fields(), second.fields(), file));
        }
        if (left.isNested() || right.isNested() || left == Scalar.BLOB || right == Scalar.BLOB) {
            throw new PenstockException(
                    ErrorCode.INVALID_DATA,
                    "Column " + column + " is " + right.sql() + " in " + file + " and " + left.sql()
                            + " in earlier files. Read them separately, and cast them to one type.");
        }
        for (List<Scalar> ladder : LADDERS) {
            if (ladder.contains(left) && ladder.contains(right)) {
                return ladder.get(Math.max(ladder.indexOf(left), ladder.indexOf(right)));
            }
        }
        return numbers(left, right).or(() -> numbers(right, left)).orElse(Scalar.VARCHAR);
    }

    private static Optional<DataType> numbers(DataType left, DataType right) {
        return asDecimal(left).flatMap(first -> {
            if (right == Scalar.DOUBLE || right == Scalar.FLOAT) {
                return first.precision() <= DOUBLE_DIGITS ? Optional.of(Scalar.DOUBLE) : Optional.empty();
            }
            return asDecimal(right).flatMap(second -> {
                int scale = Math.max(first.scale(), second.scale());
                int precision = scale + Math.max(first.precision() - first.scale(), second.precision() - second.scale());
                return precision > DataType.Decimal.MAX_PRECISION
                        ? Optional.empty()
                        : Optional.of(new DataType.Decimal(precision, scale));
            });
        });
    }

    private static Optional<DataType.Decimal> asDecimal(DataType type) {
        return type instanceof DataType.Decimal decimal
                ? Optional.of(decimal)
                : Optional.ofNullable(DIGITS.get(type)).map(digits -> new DataType.Decimal(digits, 0));
    }
}
