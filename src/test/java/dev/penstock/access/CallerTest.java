package dev.penstock.access;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.spi.TableName;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CallerTest {
    private static final TableName REVENUE = TableName.parse("marts.revenue");
    private static final TableName USERS = TableName.parse("raw.users");

    @Test
    void readsOnlyTheTablesOfItsPatternsInTheirProject() {
        Caller analyst =
                Caller.user("ada", List.of(permit("shop", Role.VIEWER, "Marts.*"), permit("blog", Role.EDITOR, "*")));

        assertThat(analyst.canRead("shop", REVENUE)).isTrue();
        assertThat(analyst.canRead("shop", USERS)).isFalse();
        assertThat(analyst.canReadAll("shop")).isFalse();
        assertThat(analyst.canRead("blog", USERS)).isTrue();
        assertThat(analyst.canRead("other", REVENUE)).isFalse();
        assertThat(analyst.onlyProjects(Role.OPERATOR)).contains(Set.of("blog"));
    }

    @Test
    void limitsATokenToWhatItsOwnerMayDo() {
        Caller owner = Caller.user("ada", List.of(permit("shop", Role.OPERATOR, "marts.*")));
        Caller token = Caller.token("ci", List.of(Permit.SERVER_ADMIN), owner);

        assertThat(token.isAdmin()).isFalse();
        assertThat(token.can("shop", Role.OPERATOR)).isTrue();
        assertThat(token.can("shop", Role.EDITOR)).isFalse();
        assertThat(token.canRead("shop", USERS)).isFalse();
        assertThat(token.onlyProjects(Role.VIEWER)).contains(Set.of("shop"));
    }

    @Test
    void matchesPatternsAsTheEquivalentRegularExpressionDoes() {
        Random random = new Random(7);
        for (int round = 0; round < 20_000; round++) {
            String pattern = word(random, "ab*") + "." + word(random, "ab*");
            TableName table = new TableName(word(random, "ab"), word(random, "ab"));

            assertThat(new TablePatterns(List.of(pattern)).matches(table))
                    .as("%s on %s", pattern, table)
                    .isEqualTo(
                            table.toString().matches(pattern.replace(".", "\\.").replace("*", "[^.]*")));
        }
    }

    private static String word(Random random, String letters) {
        return random.ints(1 + random.nextInt(4), 0, letters.length())
                .mapToObj(at -> letters.substring(at, at + 1))
                .collect(joining());
    }

    private static Permit permit(String project, Role role, String pattern) {
        return new Permit(project, role, new TablePatterns(List.of(pattern)));
    }
}
