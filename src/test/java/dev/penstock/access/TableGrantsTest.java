package dev.penstock.access;

import static dev.penstock.testing.TestClient.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testing.TestClient;
import dev.penstock.testing.TestPostgres;
import dev.penstock.testing.TestServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableGrantsTest {
    private static final TestServer SERVER = TestServer.shared();
    private static final String SHOP = unique("granting");

    private final TestClient analyst = SERVER.withToken(SERVER.post(
                    "tokens",
                    Map.of(
                            "name",
                            "analyst",
                            "role",
                            "viewer",
                            "projects",
                            List.of(SHOP),
                            "tables",
                            List.of("marts.*")))
            .ok()
            .path("token")
            .asString());

    @BeforeAll
    static void load() {
        SERVER.deploy(
                SHOP,
                Map.of(
                        "models/raw/people.csv",
                        "name,salary\nada,73001\n",
                        "models/raw/checked.sql",
                        "-- @constraint: salary < 10\nselect * from raw.people",
                        "models/marts/total.sql",
                        "select count(*) as people from raw.people",
                        "models/marts/headcount.sql",
                        "-- @kind: view\nselect count(*) as people from raw.people"));
        SERVER.run(SHOP);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select * from raw.people",
                "select * from ICEBERG.RAW.PEOPLE",
                "select (select max(salary) from raw.people) from marts.headcount",
                "with hidden as (from raw.people) from hidden",
                "summarize raw.people",
                "pivot raw.people on salary using count(*)"
            })
    void refusesATableOutsideThePatternsHoweverItIsNamed(String sql) {
        analyst.post("projects/" + SHOP + "/query", Map.of("sql", sql)).problem(403, "forbidden");
        analyst.withHeader("Accept", "text/csv")
                .post("projects/" + SHOP + "/query", Map.of("sql", sql))
                .problem(403, "forbidden");
    }

    @Test
    void readsAGrantedViewOfATableThatIsNot() {
        assertThat(analyst.query(SHOP, "from marts.headcount")).containsExactly(List.of("1"));
    }

    @Test
    void keepsFailingRowsAndDataFilesToThoseWhoMayReadTheTable() {
        String rows = "runs/"
                + SERVER.get("projects/" + SHOP + "/runs")
                        .ok()
                        .at("/items/0/id")
                        .asString() + "/steps/raw.checked/failing-rows";
        assertThat(SERVER.get(rows).text()).contains("73001");

        analyst.get(rows).problem(403, "forbidden");
        analyst.get("projects/" + SHOP + "/versions/1/file?path=models/raw/people.csv")
                .problem(403, "forbidden");
    }

    @Test
    void letsAnotherProjectReadOnlyWhatIsSharedAndOnlyWhileItIs() {
        String finance = unique("reading");
        SERVER.deploy(finance, Map.of("models/one.sql", "select 1 as one"));
        Map<String, String> shared = Map.of("sql", "from " + SHOP + ".marts.total");
        TestClient editor = SERVER.as("editor", finance);
        String query = "projects/" + finance + "/query";
        assertThat(editor.post(query, shared).status()).isIn(403, 422);

        SERVER.put("projects/" + SHOP + "/shares/" + finance, Map.of("tables", List.of("marts.*")))
                .ok();
        assertThat(editor.post(query, shared).ok().at("/rows/0/0").asInt()).isOne();
        assertThat(editor.post(query, Map.of("sql", "from " + SHOP + ".raw.people"))
                        .status())
                .isIn(403, 422);

        SERVER.delete("projects/" + SHOP + "/shares/" + finance).ok();
        assertThat(editor.post(query, shared).status()).isIn(403, 422);
    }

    @Test
    void needsAnEditorToQueryAConnection() {
        TestPostgres.Database crm = TestPostgres.newDatabase();
        crm.execute("CREATE TABLE leads AS SELECT 7 AS id");
        String id = unique("crm");
        SERVER.connect(id, "postgres", crm.properties(), SHOP);

        for (String sql :
                List.of("from " + id + ".public.leads", "from remote_query('" + id + "', 'select id from leads')")) {
            SERVER.as("operator", SHOP)
                    .post("projects/" + SHOP + "/query", Map.of("sql", sql))
                    .problem(403, "forbidden");
            assertThat(SERVER.as("editor", SHOP).query(SHOP, sql)).containsExactly(List.of("7"));
        }
    }
}
