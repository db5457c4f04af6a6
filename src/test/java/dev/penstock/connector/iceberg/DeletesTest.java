package dev.penstock.connector.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.connector.SourceContract;
import dev.penstock.engine.Scans;
import dev.penstock.lake.OutsideTable;
import dev.penstock.spi.Predicate;
import dev.penstock.spi.Source;
import dev.penstock.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeletesTest extends TableTest {
    private record Row(int id, @Nullable Integer tag, int zone, DataFile file, int position) {}

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void randomAppendsAndDeletesLeaveTheRowsThatAListWouldHave(int formatVersion) {
        Random random = new Random(formatVersion);
        OutsideTable outside = create("select 1 id, 1 tag, 1 \"zone\"", formatVersion);
        outside.table.updateSpec().addField("zone").commit();
        List<Row> expected = new ArrayList<>();
        List<DataFile> withoutVector = new ArrayList<>();
        for (int step = 0; step < 48; step++) {
            int zone = random.nextInt(2);
            Integer tag = tag(random);
            int choice = withoutVector.isEmpty() ? 0 : random.nextInt(6);
            if (choice < 3) {
                int first = 10 * step;
                List<Integer> places = IntStream.range(0, 10).boxed().toList();
                List<Integer> tags = places.stream().map(place -> tag(random)).toList();
                DataFile file = outside.append(
                        "from (values "
                                + Sql.each(places, at -> "(%d, %s::int, %d)".formatted(first + at, tags.get(at), zone))
                                + ") t(id, tag, \"zone\")",
                        zone);
                places.forEach(at -> expected.add(new Row(first + at, tags.get(at), zone, file, at)));
                withoutVector.add(file);
            } else if (choice == 3) {
                DataFile file = withoutVector.get(random.nextInt(withoutVector.size()));
                int position = random.nextInt(9);
                outside.deleteAt(file, position, position + 1);
                expected.removeIf(row -> row.file() == file && (row.position() - position & ~1) == 0);
                withoutVector.removeIf(other -> other == file && formatVersion == 3);
            } else {
                boolean everywhere = choice == 4;
                outside.deleteEqual(
                        List.of("tag"),
                        "select " + tag + "::int tag",
                        everywhere ? new Object[0] : new Object[] {zone});
                expected.removeIf(row -> Objects.equals(row.tag(), tag) && (everywhere || row.zone() == zone));
            }
            if (step % 8 == 7) {
                assertThat(rows())
                        .containsExactlyInAnyOrderElementsOf(expected.stream()
                                .map(row -> row.id() + "|" + row.tag() + "|" + row.zone())
                                .toList());
            }
        }
        SourceContract.assertPushdownChangesNothing(scan(), 10, work);
    }

    private static @Nullable Integer tag(Random random) {
        int tag = random.nextInt(6);
        return tag == 0 ? null : tag;
    }

    @Test
    void aKeyStillDeletesOnceItIsRenamedWidenedOrDroppedAndWhenItIsNotRead() {
        String rows = "select range::int id, range::int code, {'city': 'c' || range, 'n': 1} place from range(5)";
        OutsideTable outside = create(rows, 2);
        outside.append(rows);
        outside.deleteEqual(List.of("code"), "select 1 code");
        outside.deleteEqual(
                List.of("id", "place.city"), "from (values (2, {'city': 'c2'}), (3, {'city': 'x'})) t(id, place)");
        outside.table
                .updateSchema()
                .updateColumn("code", Types.LongType.get())
                .renameColumn("place.city", "town")
                .commit();
        outside.deleteEqual(List.of("code"), "select unnest([4, 1::bigint << 40]) code");
        Source source = scan();
        assertThat(rows(Scans.filtered(source, source.columns().subList(0, 1), Predicate.ALWAYS, work)
                        .sql()))
                .containsExactlyInAnyOrder("0", "3");

        outside.table.updateSchema().deleteColumn("code").deleteColumn("place").commit();
        assertThat(rows()).containsExactlyInAnyOrder("0", "3");
    }

    @Test
    void aKeyThatWasAddedLaterIsNullInOlderRows() {
        OutsideTable outside = create("select 1 id", 2);
        outside.append("select 1 id");
        outside.table.updateSchema().addColumn("code", Types.IntegerType.get()).commit();
        outside.append("select 2 id, 7 code");
        outside.deleteEqual(List.of("code"), "select null::int code");
        assertThat(rows()).containsExactly("2|7");
    }

    @Test
    void aFileThatIsAddedAgainHasAllItsRowsBack() {
        OutsideTable outside = create("select 1 id", 2);
        DataFile first = outside.append("select unnest([1, 2]) id");
        DataFile second = outside.append("select unnest([3, 4]) id");
        outside.deleteAt(first, 0);
        outside.table.newDelete().deleteFile(first).commit();
        outside.table.newAppend().appendFile(first).commit();
        outside.deleteAt(first, 1);
        outside.deleteAt(second, 1);
        assertThat(rows()).containsExactlyInAnyOrder("1", "3");
    }

    @Test
    void columnsNamedLikeTheReadersOwnDoNotMisplaceADelete() {
        String rows =
                "select 9 - range file_row_number, 5 file_index, 1 number, 1 \"position\", 1 \"sequence\" from range(3)";
        OutsideTable outside = create(rows, 2);
        outside.append(rows);
        outside.deleteAt(outside.append(rows), 0, 2);
        outside.deleteEqual(List.of("file_row_number"), "select 7::bigint file_row_number");
        assertThat(rows()).containsExactlyInAnyOrder("9|5|1|1|1", "8|5|1|1|1", "8|5|1|1|1");
    }
}
