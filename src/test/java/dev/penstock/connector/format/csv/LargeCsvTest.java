package dev.penstock.connector.format.csv;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.connector.format.FormatTest;
import dev.penstock.engine.Scans;
import dev.penstock.spi.FileSet;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Scan;
import dev.penstock.spi.ScanRequest;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Large files are surveyed in parts and read by the engine, and must give what a small file gives. */
class LargeCsvTest extends FormatTest {
    private static final List<String> PIECES =
            List.of("a", "é", "😀", " ", "\"", ",", ";", "\t", "\n", "\\", "'", "#", "\0", "NA");

    @Test
    void theEngineAndJavaReadRandomFilesAlike() throws IOException {
        Random random = new Random(7);
        int byEngine = 0;
        for (int round = 0; round < 30; round++) {
            String delimiter = pick(random, ",", ";", "\t", "|");
            String end = pick(random, "\n", "\n", "\n", "\r\n", "\r\n", "\r\n", "\r", "");
            String inValues = pick(random, "", "\n", end.isEmpty() ? "\r" : end);
            boolean comma = delimiter.equals(";") && random.nextBoolean();
            String top = pick(random, "", "\ufeff", "Title\n\n", "\n\n", "\"Two\nlines\"\n", "sep=" + delimiter + "\n")
                    + String.join(delimiter, "id", "text", "amount", "real", "at", "zoned", "flag", "more") + "\n";
            top = end.isEmpty() ? top : top.replace("\n", end);
            StringBuilder body = new StringBuilder();
            for (int row = 0; row < 30; row++) {
                body.append(row(random, delimiter, comma).replace("\n", inValues))
                        .append((end.isEmpty() ? pick(random, "\n", "\r\n") : end)
                                .repeat(random.nextInt(20) == 0 ? 2 : 1));
            }
            int copies = 300_000 / body.length();
            Object[] options = random.nextInt(4) == 0 ? new Object[] {"nullstr", List.of("NA", "")} : new Object[0];
            List<String> expected = rows(read(write("small.csv", top + body), options));
            FileSet large = read(write("large.csv", top + body.toString().repeat(copies)), options);

            byEngine += large.scan(ScanRequest.all(large.columns())) instanceof Scan.Query ? 1 : 0;
            List<String> actual = rows(large);
            assertThat(actual.size()).as("round %d below %s", round, top).isEqualTo(30 * copies);
            assertThat(actual.subList(0, 30)).as("round %d", round).isEqualTo(expected);
            assertThat(actual.subList(actual.size() - 30, actual.size())).isEqualTo(expected);
        }
        assertThat(byEngine).isGreaterThan(10);
    }

    private static String row(Random random, String delimiter, boolean comma) {
        String amount = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), 2 + 2 * random.nextInt(4))
                .toPlainString();
        String real = Double.toString(random.nextDouble() * Math.pow(10, random.nextInt(9) - 6));
        String at = LocalDate.ofEpochDay(random.nextInt(2_000_000) - 500_000) + pick(random, " ", "T") + "23:59:58"
                + pick(random, "", ".5", ".123456", ".123456000");
        return String.join(
                delimiter,
                pick(random, "1", "-0", "\"12\"", "9007199254740993"),
                text(random, delimiter),
                pick(random, comma ? amount.replace('.', ',') : amount, "", "7"),
                comma ? real.replace('.', ',') : real,
                pick(random, at, at.substring(0, 10), "\"\""),
                at + pick(random, "Z", "+05:30", "-08", "+0100"),
                pick(random, "true", "FALSE", "True", ""),
                text(random, delimiter));
    }

    private static String text(Random random, String delimiter) {
        String text = random.ints(random.nextInt(5), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(joining());
        boolean needsQuotes =
                text.contains(delimiter) || text.contains("\n") || text.strip().startsWith("\"");
        return needsQuotes || random.nextInt(4) == 0 ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Test
    void theLastPartOfAFileCountsAndItsLinesAreRight() {
        String rows = "id,qty,note\n" + ("1,2," + "x".repeat(95) + "\n").repeat(90_000);
        FileSet source = read(write("a.csv", rows + "2.5,n/a,y\n"));
        assertThat(schema(source)).isEqualTo("id DECIMAL(18,1), qty VARCHAR, note VARCHAR");
        assertThat(rows("SELECT count(*), sum(id), max(qty) FROM "
                        + Scans.all(source, work).from()))
                .containsExactly("90001|90002.5|n/a");
        assertThat(log).singleElement().asString().contains("line 90002");
        assertThatThrownBy(read(write("b.csv", rows + "1,2,3,4\n"))::columns).hasMessageContaining("b.csv, line 90002");
    }

    @Test
    void aCutInsideAQuotedValueChangesNothing() {
        String value = "\"" + "7,8\n".repeat(1000) + "\"";
        FileSet source = read(write("a.csv", "id,note\n" + ("1," + value + "\n").repeat(2201)));
        assertThat(rows("SELECT count(*), sum(id), min(length(note)) FROM "
                        + Scans.all(source, work).from()))
                .containsExactly("2201|2201|4000");
    }

    @Test
    void theEngineAddsEachFilesNameAndFolders() {
        write("day=2024-01-01/a.csv", "id\n" + "1234567\n".repeat(40_000));
        write("day=2024-01-02/a.csv", "id\n" + "1234567\n".repeat(50_000));
        Relation all = Scans.all(read("*/*.csv", "filename", true), work);
        assertThat(rows("SELECT day, filename, count(*) FROM " + all.from() + " GROUP BY ALL ORDER BY 1"))
                .containsExactly("2024-01-01|day=2024-01-01/a.csv|40000", "2024-01-02|day=2024-01-02/a.csv|50000");
    }
}
