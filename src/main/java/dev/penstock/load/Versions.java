package dev.penstock.load;

import static java.util.stream.Collectors.joining;

import dev.penstock.engine.Session;
import dev.penstock.lake.LakeTable;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** For the kinds with one row a key: which version of each key wins, in the batch and then against the stored one. */
final class Versions {
    static final Column DELETES = new Column(LakeTable.HIDDEN + "deletes", DataType.Scalar.BOOLEAN);

    private static final String BEATEN = LakeTable.HIDDEN + "beaten";

    private final Arrival arrival;
    private final Session session;
    private final Relation latest;
    private final Optional<Relation> matches;

    /**
     * @param rows the batch, with {@link #DELETES}
     * @param rivals given the batch's winners, the stored rows to set against them, with their identity
     */
    Versions(Arrival arrival, Relation rows, List<Column> compared, Optional<Function<Relation, Relation>> rivals) {
        this.arrival = arrival;
        this.session = arrival.session();
        this.latest = latest(rows);
        this.matches = rivals.map(stored -> match(stored.apply(latest), compared));
    }

    /** One row for each of the batch's keys. */
    Relation latest() {
        return latest;
    }

    /** The rows to write: those of new keys, and those that beat a stored row which differs. */
    Relation winners() {
        Relation kept = latest.where("NOT " + DELETES.quoted());
        return matches.map(stored -> Arrival.matching(kept, false, stored.where("NOT " + BEATEN), arrival.key()))
                .orElse(kept);
    }

    /** The identities of the stored rows that were beaten. */
    Optional<Relation> losers() {
        return matches.map(stored -> stored.where(BEATEN)
                .select(List.of(arrival.stored().orElseThrow().identity())));
    }

    /** How many stored keys were replaced, or else deleted. */
    long beatenKeys(boolean deleted) {
        return matches.map(stored -> session.count(stored.where(BEATEN + " AND " + DELETES.quoted() + " = " + deleted)
                        .select(arrival.key())
                        .distinct()))
                .orElse(0L);
    }

    private Relation latest(Relation rows) {
        List<Column> key = arrival.key();
        String keyList = Sql.each(key, Column::quoted);
        List<@Nullable String> counts = session.query("SELECT count(DISTINCT row(%s)), %s FROM %s"
                        .formatted(
                                keyList,
                                Sql.each(key, column -> "count(*) - count(" + column.quoted() + ")"),
                                rows.from()))
                .get(0);
        for (int i = 0; i < key.size(); i++) {
            long nulls = Long.parseLong(counts.get(i + 1));
            if (nulls > 0) {
                throw new PenstockException(
                        ErrorCode.INVALID_DATA,
                        "The key column " + key.get(i).name() + " is NULL in " + Tally.rows(nulls)
                                + ". Filter them out, or give them a key.");
            }
        }
        long keys = Long.parseLong(counts.get(0));
        if (keys == arrival.count()) {
            return rows;
        }
        String order = arrival.cursor()
                        .map(cursor -> cursor.of("batch") + " DESC NULLS LAST, ")
                        .orElse("") + Arrival.ORDER.quoted() + " DESC";
        Relation top = session.materialize(new Relation(
                        "SELECT * FROM %s batch QUALIFY rank() OVER (PARTITION BY %s ORDER BY %s) = 1"
                                .formatted(rows.from(), keyList, order),
                        rows.columns())
                .distinct());
        long extra = session.count(top) - keys;
        if (extra > 0) {
            throw new PenstockException(
                    ErrorCode.INVALID_DATA,
                    "The batch has differing rows with the same %s%s (%s too many), and nothing says which is right. Keep one for each key, such as with QUALIFY row_number() OVER (…) = 1."
                            .formatted(
                                    String.join(", ", Column.names(key)),
                                    arrival.cursor()
                                            .map(cursor ->
                                                    " and " + cursor.column().name())
                                            .orElse(""),
                                    Tally.rows(extra)));
        }
        return top;
    }

    /** A NULL cursor is lower than any other. A key that is stored more than once is brought back to one row. */
    private Relation match(Relation stored, List<Column> compared) {
        Column identity = arrival.stored().orElseThrow().identity();
        String older = arrival.cursor()
                .map(cursor ->
                        "coalesce(%1$s > %2$s, %1$s IS NOT NULL)".formatted(cursor.of("stored"), cursor.of("batch")))
                .orElse("false");
        String key = Sql.each(arrival.key(), column -> "batch." + column.quoted());
        String sql = """
                SELECT stored.%1$s, %2$s, batch.%3$s,
                       NOT bool_or(%4$s) OVER key AND (batch.%3$s OR NOT bool_and(%5$s) OVER key OR count(*) OVER key > 1) AS %6$s
                FROM %7$s stored JOIN %8$s batch ON %9$s
                WINDOW key AS (PARTITION BY %2$s)""".formatted(
                        identity.quoted(),
                        key,
                        DELETES.quoted(),
                        older,
                        Arrival.same(compared, "stored", "batch"),
                        BEATEN,
                        stored.from(),
                        latest.from(),
                        arrival.key().stream()
                                .map(column -> "stored.%1$s = batch.%1$s".formatted(column.quoted()))
                                .collect(joining(" AND ")));
        return session.materialize(new Relation(
                sql, Stream.concat(Stream.of(identity), arrival.key().stream()).toList()));
    }
}
