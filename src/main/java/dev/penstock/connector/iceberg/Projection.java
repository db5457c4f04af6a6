package dev.penstock.connector.iceberg;

import dev.penstock.connector.format.parquet.ParquetFiles;
import dev.penstock.engine.Casts;
import dev.penstock.lake.IcebergTypes;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Sql;
import dev.penstock.spi.StoredFile;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The way from the columns of Parquet files of one schema to a table's fields, at any depth. As Iceberg specifies, a field
 * is looked for by its ID, then among the partition's values, then by the name mapping, and else has its initial default.
 * The engine's own reading by ID would give NULL for a renamed nested field and for a file without IDs.
 */
final class Projection {
    private final IcebergTable table;
    private final StoredFile example;
    private final ParquetFiles.Schema file;
    private final Function<NestedField, Optional<String>> partitionValues;
    private final Optional<NameMapping> mapping;
    private final Set<String> namesWithIds = new HashSet<>();

    /** @param example the file that messages name */
    Projection(
            IcebergTable table,
            StoredFile example,
            ParquetFiles.Schema file,
            Function<NestedField, Optional<String>> partitionValues) {
        this.table = table;
        this.example = example;
        this.file = file;
        this.partitionValues = partitionValues;
        this.mapping = table.nameMapping();
        // Some writers give -1 for no ID.
        file.namesById().forEach((id, name) -> {
            if (id >= 0) {
                namesWithIds.add(name);
            }
        });
    }

    /** The expression for a top-level field, over the columns of {@link ParquetFiles#reader}. */
    String column(NestedField field) {
        return find(field, file.columns(), own -> "c" + file.columns().indexOf(own));
    }

    private String find(NestedField field, List<Column> candidates, Function<Column, String> access) {
        Function<Column, String> read = own -> convert(access.apply(own), own.type(), field);
        String name = file.namesById().get(field.fieldId());
        if (name != null) {
            return read.apply(candidates.stream()
                    .filter(own -> own.name().equals(name))
                    .findFirst()
                    .orElseThrow(() -> unsupported("whose field " + name + " is not where the schema has it")));
        }
        return partitionValues
                .apply(field)
                .or(() -> byName(field, candidates).map(read))
                .orElseGet(() -> Constants.of(field.initialDefault(), field.type()));
    }

    private Optional<Column> byName(NestedField field, List<Column> candidates) {
        List<Column> withoutIds = candidates.stream()
                .filter(own -> !namesWithIds.contains(own.name()))
                .toList();
        if (withoutIds.isEmpty()) {
            return Optional.empty();
        }
        MappedField mapped = mapping.orElseThrow(() -> unsupported(
                        "with no field ID for " + withoutIds.get(0).name() + " and no schema.name-mapping.default"))
                .find(field.fieldId());
        return withoutIds.stream()
                .filter(own -> mapped != null && mapped.names().contains(own.name()))
                .findFirst();
    }

    private String convert(String value, DataType stored, NestedField field) {
        Type declared = field.type();
        DataType type = IcebergTypes.toEngine(declared);
        String item = "_item" + field.fieldId();
        if (stored instanceof DataType.Struct struct && declared.isStructType()) {
            return "CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END"
                    .formatted(
                            value,
                            Sql.each(
                                    declared.asStructType().fields(),
                                    member -> Sql.name(member.name()) + " := "
                                            + find(member, struct.fields(), own -> extract(value, own.name()))));
        }
        if (stored instanceof DataType.ListOf list && declared.isListType()) {
            String element = convert(item, list.element(), part(field, 0));
            return element.equals(item) ? value : "list_transform(%s, lambda %s: %s)".formatted(value, item, element);
        }
        if (stored instanceof DataType.MapOf map && declared.isMapType()) {
            return "map_from_entries(list_transform(map_entries(%s), lambda %s: {'key': %s, 'value': %s}))"
                    .formatted(
                            value,
                            item,
                            convert(extract(item, "key"), map.key(), part(field, 0)),
                            convert(extract(item, "value"), map.value(), part(field, 1)));
        }
        if (stored.isNested() || type.isNested()) {
            throw unsupported("in which " + field.name() + " is " + stored.sql() + " and not " + declared);
        }
        if (stored == Scalar.BLOB && type == Scalar.VARCHAR) {
            return "decode(" + value + ")";
        }
        // Spark's INT96 is an instant that does not say so. The engine's zone is UTC.
        return stored == Scalar.TIMESTAMP && type == Scalar.TIMESTAMPTZ
                ? Sql.cast(value, type)
                : Casts.exact(value, stored, new Column(field.name(), type));
    }

    /** A list's element, or a map's key or value, under the name that a message should have. */
    private static NestedField part(NestedField field, int index) {
        NestedField part = field.type().asNestedType().fields().get(index);
        return NestedField.optional(part.fieldId(), field.name(), part.type());
    }

    static String extract(String struct, String member) {
        return "struct_extract(" + struct + ", " + Sql.text(member) + ")";
    }

    private PenstockException unsupported(String how) {
        return table.unsupported("has a file, " + example.path() + ", " + how);
    }
}
