package dev.penstock.connector.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.connector.SourceContract;
import dev.penstock.lake.OutsideTable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class EvolutionTest extends TableTest {
    @Test
    void columnsFollowTheirIdsWhenSwappedDroppedAddedAgainAndPromoted() {
        String rows = "select 'A' a, 'B' b, 'old' c, 1 n, 0.5::float f, 1.5::decimal(4, 1) d";
        OutsideTable outside = create(rows, 2);
        outside.append(rows);
        long first = outside.table.currentSnapshot().snapshotId();
        outside.table
                .updateSchema()
                .renameColumn("a", "x")
                .renameColumn("b", "a")
                .deleteColumn("c")
                .commit();
        outside.table
                .updateSchema()
                .renameColumn("x", "b")
                .addColumn("c", Types.StringType.get())
                .updateColumn("n", Types.LongType.get())
                .updateColumn("f", Types.DoubleType.get())
                .updateColumn("d", Types.DecimalType.of(20, 1))
                .commit();
        outside.append("select 'new' c, 1::bigint << 40 n");

        assertThat(schema(scan())).isEqualTo("b VARCHAR, a VARCHAR, n BIGINT, f DOUBLE, d DECIMAL(20,1), c VARCHAR");
        assertThat(rows()).containsExactlyInAnyOrder("A|B|1|0.5|1.5|null", "null|null|1099511627776|null|null|new");
        assertThat(rows(scan("t", Map.of("snapshot_id", BigDecimal.valueOf(first)))))
                .containsExactly("A|B|old|1|0.5|1.5");
    }

    @Test
    void nestedFieldsFollowTheirIdsInStructsListsAndMaps() {
        String rows = "select {'a': 1, 'b': 2} s, [{'a': 3, 'b': 4}, null] l, map {'k': {'a': 5, 'b': 6}} m";
        OutsideTable outside = create(rows, 2);
        outside.append(rows + " union all select null, null, null");
        for (String parent : new String[] {"s", "l.element", "m.value"}) {
            outside.table.updateSchema().deleteColumn(parent + ".b").commit();
            outside.table
                    .updateSchema()
                    .renameColumn(parent + ".a", "b")
                    .updateColumn(parent + ".a", Types.LongType.get())
                    .commit();
            outside.table
                    .updateSchema()
                    .addColumn(parent, "a", Types.IntegerType.get())
                    .commit();
        }
        assertThat(rows())
                .containsExactly(
                        "{'b': 1, 'a': NULL}|[{'b': 3, 'a': NULL}, NULL]|{k={'b': 5, 'a': NULL}}", "null|null|null");
    }

    @Test
    void aFileWithoutIdsIsReadByTheNameMappingAndRefusedWithoutOne() {
        String rows = "select 1 id, [{'a': 'x'}] l";
        OutsideTable outside = create(rows, 1);
        outside.appendWithoutIds("select 'unknown' extra, l, id from (" + rows + ")");
        assertThatThrownBy(this::rows).hasMessageContainingAll("t/data/", "no field ID", "name-mapping");

        outside.table
                .updateProperties()
                .set(
                        TableProperties.DEFAULT_NAME_MAPPING,
                        NameMappingParser.toJson(MappingUtil.create(outside.table.schema())))
                .commit();
        outside.table
                .updateSchema()
                .renameColumn("id", "key")
                .renameColumn("l.element.a", "b")
                .commit();
        outside.append("select 2 \"key\"");
        assertThat(rows()).containsExactlyInAnyOrder("1|[{'b': x}]", "2|null");
    }

    @Test
    void aValueThatItsColumnCannotHoldFailsNamingIt() {
        OutsideTable outside = create("select 1::float ratio", 2);
        outside.append("select 1 / 3 ratio");
        assertThatThrownBy(this::rows).hasMessageContaining("Column ratio has a DOUBLE value");
    }

    @Test
    void identityPartitionValuesStandInForColumnsThatTheFilesLack() {
        OutsideTable outside = create("""
                select 1 id, 'a' s, true b, 1.25 n, 0.5::double f, date '2020-01-01' d, time '01:00' t,
                    timestamp '2020-01-01' ts, now() tz, uuid() u, 'a'::blob x""", 2);
        UpdatePartitionSpec spec = outside.table.updateSpec();
        outside.table.schema().columns().stream().skip(1).forEach(column -> spec.addField(column.name()));
        spec.commit();
        UUID uuid = UUID.fromString("f81d4fae-7dec-11d0-a765-00a0c91e6bf6");
        ByteBuffer bytes = ByteBuffer.wrap(new byte[] {0, 39});
        outside.append("select 1 id", "it's", true, new BigDecimal("-1.25"), 0.1, -1, 1L, -1L, 1L, uuid, bytes);
        outside.append("select 2 id", new Object[10]);

        assertThat(rows())
                .containsExactlyInAnyOrder(
                        "1|it's|true|-1.25|0.1|1969-12-31|00:00:00.000001|1969-12-31 23:59:59.999999"
                                + "|1970-01-01 00:00:00.000001+00|" + uuid + "|\\x00\\x27",
                        "2" + "|null".repeat(10));
        SourceContract.assertPushdownChangesNothing(scan(), 20, work);
    }

    @Test
    void filesOfEarlierPartitioningsAreReadAndSkippedRightly() {
        OutsideTable outside = create("select 1 id, 'a' s, date '2020-01-01' d", 2);
        outside.append("select 1 id, 'a' s, date '1969-12-31' d");
        outside.table.updateSpec().addField("s").commit();
        outside.append("select 2 id, date '2020-01-01' d", "b");
        outside.table
                .updateSpec()
                .removeField("s")
                .addField(Expressions.year("d"))
                .commit();
        outside.append("select 3 id, 'c' s, date '2021-01-01' d", 51);
        assertThat(rows()).containsExactlyInAnyOrder("1|a|1969-12-31", "2|b|2020-01-01", "3|c|2021-01-01");
        SourceContract.assertPushdownChangesNothing(scan(), 20, work);

        outside.table.updateSchema().deleteColumn("s").commit();
        assertThat(rows()).containsExactlyInAnyOrder("1|1969-12-31", "2|2020-01-01", "3|2021-01-01");
        SourceContract.assertPushdownChangesNothing(scan(), 20, work);
    }

    @Test
    void anInitialDefaultFillsOnlyTheRowsThatAreOlderThanItsField() {
        OutsideTable outside = create("select 1 id, {'a': 1} s", 3);
        outside.append("select 1 id, {'a': 1} s");
        outside.table
                .updateSchema()
                .addColumn("status", Types.StringType.get(), Literal.of("it's old"))
                .addColumn("s", "since", Types.DateType.get(), Literal.of("2020-02-29"))
                .commit();
        outside.table
                .updateSchema()
                .updateColumnDefault("status", Literal.of("new"))
                .commit();
        outside.append("select 2 id, null::varchar status");
        assertThat(rows()).containsExactlyInAnyOrder("1|{'a': 1, 'since': 2020-02-29}|it's old", "2|null|null");
        SourceContract.assertPushdownChangesNothing(scan(), 20, work);
    }

    @Test
    void nanosecondsSurviveInVersionThree() {
        String rows =
                "select '2020-01-01 00:00:00.123456789'::timestamp_ns a, '2020-01-01 00:00:00.000000001+00'::timestamptz_ns b";
        OutsideTable outside = create(rows, 3);
        outside.append(rows);
        outside.table
                .updateSchema()
                .addColumn("c", Types.TimestampNanoType.withZone(), Expressions.nanos(7))
                .addColumn("d", Types.UnknownType.get())
                .commit();
        assertThat(rows())
                .containsExactly("2020-01-01 00:00:00.123456789|2020-01-01 00:00:00.000000001+00"
                        + "|1970-01-01 00:00:00.000000007+00|null");
    }
}
