package dev.penstock.executor.starlark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.penstock.spi.InvalidProjectException;
import dev.penstock.spi.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptAnalysisTest {
    private static final String MODEL = "models/m.star";
    private static final String YAML = "models/report.yaml";

    private final TestScripts scripts = new TestScripts();

    @Test
    void findsEveryErrorInAModelAndItsLibrariesWithItsPlace() {
        scripts.file(MODEL, """
                load("lib/a.star", "a")
                load("lib/good.star", "fetsh")
                load("lib/broken.star", "b")
                query("select 1; select 2")
                query('''
                  select from where''')
                """)
                .file("lib/a.star", "def a():\n    save.row(htp.get())\n")
                .file("lib/good.star", "def fetch(): pass")
                .file("lib/broken.star", "def b(:): pass");

        InvalidProjectException refusal =
                catchThrowableOfType(InvalidProjectException.class, () -> scripts.analyze(MODEL));

        assertThat(refusal.problems().stream().map(Problem::toString))
                .satisfiesExactly(
                        problem -> assertThat(problem).startsWith("lib/a.star:2:5: save is not visible in a library"),
                        problem -> assertThat(problem)
                                .startsWith("lib/a.star:2:14: undefined name htp")
                                .contains("http"),
                        problem -> assertThat(problem).startsWith("lib/broken.star:1:7:"),
                        problem -> assertThat(problem)
                                .isEqualTo(
                                        "models/m.star:2:23: lib/good.star does not define fetsh. Did you mean fetch?"),
                        problem -> assertThat(problem).startsWith("models/m.star:4:"),
                        problem -> assertThat(problem).startsWith("models/m.star:6:15:"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ../secrets.star        | outside the project
            lib/../../a.star       | outside the project
            /etc/a.star            | outside the project
            a.star                 | Did you mean lib/a.star?
            lib/aa.star            | Did you mean lib/a.star?
            models/m.star          | a library is a .star file outside models/
            ./lib/../lib/a.star    | in a cycle: lib/a.star -> lib/b.star -> lib/a.star
            """)
    void refusesALoadThatCannotWork(String path, String message) {
        scripts.file(MODEL, "load('" + path + "', 'a')")
                .file("lib/a.star", "load('lib/b.star', 'b')\na = 1")
                .file("lib/b.star", "load('lib/a.star', 'a')\nb = 1");

        assertThatThrownBy(() -> scripts.analyze(MODEL))
                .hasMessageContaining(".star:1:6: ")
                .hasMessageContaining(message);
    }

    @Test
    void theDefinitionChangesWithANestedLibraryAndNothingElse() {
        scripts.file(MODEL, "load('lib/a.star', 'a')")
                .file("lib/a.star", "load('lib/b.star', 'b')\na = b")
                .file("lib/b.star", "b = 1");
        String before = scripts.analyze(MODEL).definition();

        assertThat(scripts.file("lib/unused.star", "c = 1").analyze(MODEL).definition())
                .isEqualTo(before);
        assertThat(scripts.file("lib/b.star", "b = 2").analyze(MODEL).definition())
                .isNotEqualTo(before);
    }

    @Test
    void theTablesOfTheLiteralQueriesThatAModelReachesAreItsReferences() {
        scripts.file(MODEL, """
                load("lib/a.star", "regions")
                query("select * from raw.users")
                query("select * from raw." + "made_up")
                """).file("lib/a.star", """
                def regions():
                    return query("from raw.regions")
                def unused():
                    return query("from raw.other")
                """);

        assertThat(scripts.analyze(MODEL).references().stream()
                        .map(reference -> reference.identity() + " " + reference.location()))
                .containsExactly("raw.users models/m.star:2:22", "raw.regions lib/a.star:2:24");
    }

    @Test
    void aYamlModelsDefinitionHoldsItsConfigButNoVariablesValue() {
        scripts.file(YAML, "source: report\nconfig: {key: '${KEY}'}")
                .file("lib/report.star", "def report(save, key): pass");
        String before = scripts.variable("KEY", "first-key").analyze(YAML).definition();

        assertThat(scripts.variable("KEY", "second-key").analyze(YAML).definition())
                .isEqualTo(before)
                .doesNotContain("first-key");
        assertThat(scripts.file(YAML, "source: report\nconfig: {key: other}")
                        .analyze(YAML)
                        .definition())
                .isNotEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            reprot | def report(save, days): pass        | No file in lib/ defines the function reprot
            report | def other(save, days): pass         | lib/report.star has no def report
            report | def report(): pass                  | must take save as its first parameter
            report | def report(save, day = 1): pass     | config has days, but report in lib/report.star has no such parameter after save. Did you mean day?
            report | def report(save, days, key): pass   | needs key
            """)
    void refusesAYamlModelThatDoesNotFitItsFunction(String source, String library, String message) {
        scripts.file(YAML, "kind: append\nsource: " + source + "\nconfig: {days: 3}")
                .file("lib/report.star", library);

        assertThatThrownBy(() -> scripts.analyze(YAML))
                .hasMessageStartingWith("models/report.yaml:2:1: ")
                .hasMessageContaining(message);
    }
}
