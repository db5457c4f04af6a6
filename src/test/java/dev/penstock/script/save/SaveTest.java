package dev.penstock.script.save;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.executor.starlark.TestScripts;
import dev.penstock.executor.starlark.TestScripts.Result;
import dev.penstock.load.Batch;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SaveTest {
    private final TestScripts scripts = new TestScripts();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1, None, -9223372036854775808              | BIGINT        | 1;null;-9223372036854775808
            True, None, False                          | BOOLEAN       | true;null;false
            0.1, None, float("inf")                    | DOUBLE        | 0.1;null;inf
            1, 2.5                                     | DOUBLE        | 1.0;2.5
            0.5, decimal("0.1")                        | DOUBLE        | 0.5;0.1
            9007199254740993, 0.5                      | DECIMAL(18,1) | 9007199254740993.0;0.5
            decimal("1.5"), -2, None, decimal("-0.25") | DECIMAL(18,2) | 1.50;-2.00;null;-0.25
            decimal("1e3"), decimal("1e-20")           | DECIMAL(30,20) | 1000.00000000000000000000;0.00000000000000000001
            1, 1 << 64                                 | DECIMAL(20,0) | 1;18446744073709551616
            decimal("1e300"), decimal("1.5e-9")        | DOUBLE        | 1e+300;1.5e-09
            1 << 130, 1                                | VARCHAR       | 1361129467683753853853498429727072845824;1
            9007199254740993, float("nan")             | VARCHAR       | 9007199254740993;nan
            "00731", "", None, "é😀"                   | VARCHAR       | 00731;;null;é😀
            4, decimal("1.50"), 0.1, True, [1], "many" | VARCHAR       | 4;1.50;0.1;true;[1];many
            {"a": [1, None], "b": "é\\""}, (1,), None  | JSON          | {"a":[1,null],"b":"é\\""};[1];null
            None, None                                 | "NULL"        | null;null
            b"a", None                                 | BLOB          | a;null
            time.parse("1969-12-31")                   | DATE          | 1969-12-31
            time.parse("2027-03-14 02:30:00")          | TIMESTAMP     | 2027-03-14 02:30:00
            time.parse("1960-01-01T02:00:00.25+02:00") | TIMESTAMP WITH TIME ZONE | 1960-01-01 00:00:00.25+00
            time.parse("2027-01-01T00:00:00.123456789Z"), time.parse("2027-01-02") | VARCHAR | 2027-01-01T00:00:00.123456789Z;2027-01-02
            """)
    void aColumnGetsTheTypeThatHoldsEveryValue(String values, String type, String stored) {
        Result result = scripts.run("save.rows([{'v': v} for v in [" + values + "]])");

        assertThat(result.columns()).containsExactly("v " + type);
        assertThat(String.join(";", result.column(0))).isEqualTo(stored);
    }

    @Test
    void jsonNumbersKeepEveryDigit() {
        Result result = scripts.run("""
                row = json.decode('{"id": 9007199254740993, "amt": 12345678901234.123456789}')
                save.row(row | {"nested": row})
                """);

        assertThat(result.rows().get(0))
                .containsExactly(
                        "9007199254740993",
                        "12345678901234.123456789",
                        "{\"id\":9007199254740993,\"amt\":12345678901234.123456789}");
    }

    @Test
    void textAfterManyNumbersKeepsThemAllAndIsReported() {
        Result result = scripts.run("""
                for i in range(150000):
                    save.row({"qty": 4, "i": i})
                save.row({"late": 0.5, "qty": "many", "i": save.count()})
                save.row({"late": 1})
                """);

        assertThat(result.columns()).containsExactly("qty VARCHAR", "i BIGINT", "late DOUBLE");
        assertThat(result.rows().subList(0, 150_000))
                .isEqualTo(IntStream.range(0, 150_000)
                        .mapToObj(i -> Arrays.asList("4", "" + i, null))
                        .toList());
        assertThat(result.rows().get(150_000)).containsExactly("many", "150000", "0.5");
        assertThat(scripts.log).containsExactly("qty became VARCHAR: its rows hold numbers and text");
    }

    @Test
    void aRowIsCopiedWhenItIsSaved() {
        Result result = scripts.run("""
                row = {"n": 0, "tags": []}
                for n in range(2):
                    row["n"] = n
                    row["tags"].append(n)
                    save.row(row)
                """);

        assertThat(result.rows()).containsExactly(List.of("0", "[0]"), List.of("1", "[0,1]"));
    }

    @Test
    void oddColumnNamesStayText() {
        Result result = scripts.run("save.row({'a\"; drop table x': 1, 'é b': 2, 'select': 3})");

        assertThat(result.columns()).containsExactly("a\"; drop table x BIGINT", "é b BIGINT", "select BIGINT");
        assertThat(result.rows()).containsExactly(List.of("1", "2", "3"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            save.rows([{"Name": 1}, {"name": 2}])     | row 2: the keys "Name" and "name" differ only in case
            save.row({1: 1})                          | the key 1 cannot name a column
            save.row({"": 1})                         | the key "" cannot name a column
            save.row({"f": len})                      | column f: a value of type builtin_function_or_method cannot be stored
            save.row({"x": [float("nan")]})           | column x: JSON has no way to write nan
            save.row(json.decode(r'{"x": "\\ud800"}')) | column x: the text holds half of a surrogate pair
            save.row(json.decode(r'{"x": ["\\ud800"]}')) | column x
            x = []; x.append(x); save.row({"x": x})   | column x: a value is nested more than 500 levels
            save.row(dict(zip("abc".elems(), ["x" * 30000000] * 3))) | column c: the row has passed the limit of 64 MB
            save.row([1])                             | got list, want dict
            save.rows({"a": 1})                       | For one row, call save.row
            save.row({})                              | A table needs a column
            save.rows([{"b": b"a"}, {"b": "a"}])      | Column b holds text and bytes
            save.rows([{str(i): 1} for i in range(9999)]) | row 2001: the rows have more than 2,000 different keys
            """)
    void refusesWhatCannotBeStoredExactly(String script, String message) {
        assertThat(scripts.failure(script)).hasMessageContaining(message);
    }

    @Test
    void aValueThatFailsWhileTheScriptGoesOnStillFailsTheStep() {
        assertThat(scripts.failure("""
                for i in range(50000):
                    save.row({"x": json.decode(r'"\\ud800"') if i == 6 else "fine"})
                """))
                .hasMessageContaining("row 7, column x: the text holds half of a surrogate pair");
    }

    @Test
    void noRowIsAnEmptyBatchAndAbortDropsWhatWasSaved() {
        assertThat(scripts.run("save.rows([])").batch()).isEqualTo(new Batch.Empty());
        assertThat(scripts.run("save.row({'a': 1})\nabort()").batch()).isEqualTo(new Batch.Aborted());
    }

    @Test
    void anyMixOfNumbersComesBackEqual() {
        Random random = new Random(3);
        for (int round = 0; round < 60; round++) {
            int bits = 1 + random.nextInt(140);
            int places = 1 + random.nextInt(25);
            List<BigDecimal> numbers = new ArrayList<>();
            for (int i = random.nextInt(6); i >= 0; i--) {
                BigInteger digits = new BigInteger(1 + random.nextInt(bits), random);
                numbers.add(
                        new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(places) - 2));
            }
            String json =
                    numbers.stream().map(number -> "{\"v\":" + number + "}").collect(Collectors.joining(",", "[", "]"));

            List<String> stored =
                    scripts.run("save.rows(json.decode('" + json + "'))").column(0);

            assertThat(stored.stream().map(BigDecimal::new).toList())
                    .usingElementComparator(BigDecimal::compareTo)
                    .isEqualTo(numbers);
        }
    }

    @Test
    void sparseRowsOfLongTextKeepTheirPlacesAcrossSpills() {
        Result result = scripts.run("""
                for i in range(3000):
                    save.row({"i": i, "c%d" % (i * 7 % 5): ("é" if i % 2 else "x") * (i * 37 % 9000)})
                """);

        List<String> names =
                result.columns().stream().map(column -> column.split(" ")[0]).toList();
        for (int i = 0; i < 3000; i++) {
            String[] expected = new String[6];
            expected[0] = "" + i;
            expected[names.indexOf("c" + i * 7 % 5)] = (i % 2 == 1 ? "é" : "x").repeat(i * 37 % 9000);
            assertThat(result.rows().get(i)).isEqualTo(Arrays.asList(expected));
        }
    }
}
