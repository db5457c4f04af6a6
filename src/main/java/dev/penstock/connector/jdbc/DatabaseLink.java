package dev.penstock.connector.jdbc;

import com.google.common.base.CharMatcher;
import dev.penstock.spi.Cancellation;
import dev.penstock.spi.QueryReader;
import dev.penstock.spi.Source;
import dev.penstock.spi.TableName;
import dev.penstock.spi.TableReader;
import dev.penstock.spi.Work;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Reads a database's tables and queries. */
public class DatabaseLink implements TableReader, QueryReader {
    /** The names of the tables that Penstock keeps for itself start with this. */
    public static final String OWN_PREFIX = "_penstock_";

    private static final CharMatcher TERMINATOR = CharMatcher.whitespace().or(CharMatcher.is(';'));

    private final Database database;
    private final Dialect dialect;
    private final Map<Work, Fetcher> fetchers = new ConcurrentHashMap<>();

    DatabaseLink(Database database) {
        this.database = database;
        this.dialect = database.dialect();
    }

    /** The table of exactly this name or, failing that, the only one that differs from it in case. */
    public static Optional<TableName> find(DatabaseSession session, TableName name) {
        List<TableName> alike = session.dialect().tables(session, Optional.of(name.name())).stream()
                .filter(table -> table.schema().equalsIgnoreCase(name.schema())
                        && table.name().equalsIgnoreCase(name.name()))
                .toList();
        return alike.contains(name)
                ? Optional.of(name)
                : alike.stream().findFirst().filter(only -> alike.size() == 1);
    }

    @Override
    public void test() {
        database.open(new Cancellation()).close();
    }

    @Override
    public List<TableName> tables() {
        return database.briefly(new Cancellation(), session -> dialect.tables(session, Optional.empty())).stream()
                .filter(table -> !table.name().startsWith(OWN_PREFIX))
                .sorted()
                .toList();
    }

    @Override
    public Optional<Source> table(TableName name, Work work) {
        return database.briefly(work.cancellation(), session -> find(session, name))
                .map(table ->
                        new DatabaseSource(database, fetcher(work), dialect.name(table), Optional.of(table), work));
    }

    @Override
    public Source query(String sql, Work work) {
        String query = TERMINATOR.trimTrailingFrom(sql);
        database.briefly(work.cancellation(), session -> {
            dialect.forbidWrites(session);
            dialect.checkWhole(session, query);
            return true;
        });
        return new DatabaseSource(database, fetcher(work), "(" + query + "\n) q", Optional.empty(), work);
    }

    private Fetcher fetcher(Work work) {
        return fetchers.computeIfAbsent(work, key -> dialect.fetcher(database, work));
    }

    @Override
    public void close() {
        fetchers.values().forEach(Fetcher::close);
        database.close();
    }
}
