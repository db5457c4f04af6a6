package dev.penstock.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.spi.Location;
import dev.penstock.testing.TestEngine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnLineageTest {
    private static final Map<String, List<String>> COLUMNS =
            Map.of("o", List.of("id", "cid", "amount"), "c", List.of("cid", "name"));

    @RegisterExtension
    final TestEngine engine = new TestEngine();

    @ParameterizedTest
    @CsvSource(delimiterString = "==>", quoteCharacter = '`', textBlock = """
            select id, amount * 2 twice, 1 one from o where cid > 0                                  ==> id:o.id twice:o.amount one:
            select * from o join c using (cid)                                                       ==> id:o.id cid:o.cid amount:o.amount name:c.name
            select cid from o full join c using (cid)                                                ==> cid:c.cid,o.cid
            select x.*, y.id from c x join o y on x.cid = y.cid                                      ==> cid:c.cid name:c.name id:o.id
            with a(k, v) as (select cid, sum(amount) from o group by 1), b as (from a) select v from b ==> v:o.amount
            select id k from o union all select cid from c                                           ==> k:c.cid,o.id
            select id from o union by name select name, cid id from c                                ==> id:c.cid,o.id name:c.name
            select id from o except select cid from c                                                ==> id:o.id
            select * exclude (cid) replace (amount + id as amount) rename (id as k) from o           ==> k:o.id amount:o.amount,o.id
            select columns('id$') from o                                                             ==> id:o.id cid:o.cid
            select (select max(name) || o.id from c where c.cid = o.cid) n from o                    ==> n:c.name,o.id
            select amount + 1 a, a * 2 b, rank() over (partition by cid) r from o                    ==> a:o.amount b:o.amount r:o.cid
            select n from o, unnest([amount]) u(n)                                                   ==> n:o.amount
            select sku from (select id, unnest(amount, recursive := true) from o)                    ==> sku:o.amount
            select list_transform([id], lambda amount: amount + 1) l from o                          ==> l:o.id
            with recursive r(n) as (select id from o union all select n + cid from r, c) from r      ==> n:c.cid,o.id
            select p.price, name, sku from pg.public.p join c on true                                ==> price:pg.public.p.price name:c.name sku:pg.public.p.sku
            select id, "7" from (pivot o on cid using sum(amount))                                   ==> id:o.id 7:o.amount,o.cid
            """)
    void followsEachColumnToItsSources(String sql, String expected) {
        Session session = engine.open();
        ColumnLineage.Table table = ColumnLineage.of(
                session,
                ParsedQuery.parse(session, sql, Location.startOf("")),
                source -> ColumnLineage.Table.source(
                        source.identity(), Optional.ofNullable(COLUMNS.get(source.identity()))));
        assertThat(table.columns().stream()
                        .map(column -> column.name() + ":"
                                + column.origins().stream()
                                        .sorted()
                                        .map(origin -> origin.table() + "." + origin.column())
                                        .collect(joining(",")))
                        .collect(joining(" ")))
                .isEqualTo(expected);
    }
}
