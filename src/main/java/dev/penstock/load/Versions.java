package dev.penstock.load;

import static java.util.stream.Collectors.joining;

import dev.penstock.engine.Session;
import dev.penstock.engine.Widening;
import dev.penstock.lake.LakeTable;
import dev.penstock.spi.Column;
import dev.penstock.spi.DataType;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** For the kinds with one row a key: which version of each key wins, in the batch and then against the stored one. */
final class Versions {
    static final Column DELETES = new Column(LakeTable.HIDDEN + "deletes", DataType.Scalar.BOOLEAN);

    private static final String BEATEN = LakeTable.HIDDEN + "beaten";
    private static final String OLDER = LakeTable.HIDDEN + "older";

    private final Arrival arrival;
    private final Session session;
    private final Relation latest;
    private final Optional<Relation> matches;

    /** The stored rows that a batch is set against. */
    interface Rivals {
        /** At least those with the batch's keys, in these columns and with their identity. */
        Relation near(Relation batch, List<Column> columns);
    }

    /** The batch's rows have {@link #DELETES}. */
    Versions(Arrival arrival, Relation rows, List<Column> compared, Optional<Rivals> rivals) {
        this.arrival = arrival;
        this.session = arrival.session();
        this.latest = latest(rows);
        this.matches = rivals.map(stored -> match(stored, compared));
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

    /**
     * A NULL cursor is lower than any other, and a key that is stored more than once is brought back to one row.
     *
     * <p>Most changed rows differ in their cursor or in a number, so text and nested columns, which are most of a table's
     * bytes, are read only for the rows that are equal so far.
     */
    private Relation match(Rivals rivals, List<Column> compared) {
        Column identity = arrival.stored().orElseThrow().identity();
        List<Column> first = compared.stream()
                .filter(column -> arrival.key().contains(column)
                        || arrival.cursor()
                                .map(cursor -> cursor.column().equals(column))
                                .orElse(isSmall(column)))
                .toList();
        String older = arrival.cursor()
                .map(cursor ->
                        "coalesce(%1$s > %2$s, %1$s IS NOT NULL)".formatted(cursor.of("stored"), cursor.of("batch")))
                .orElse("false");
        String key = Sql.each(arrival.key(), column -> "batch." + column.quoted());
        String sql = """
                SELECT stored.%1$s, %2$s, batch.%3$s, bool_or(%4$s) OVER key AS %5$s,
                       NOT %5$s AND (batch.%3$s OR NOT %6$s OR count(*) OVER key > 1) AS %7$s
                FROM %8$s
                WINDOW key AS (PARTITION BY %2$s)""".formatted(
                        identity.quoted(),
                        key,
                        DELETES.quoted(),
                        older,
                        OLDER,
                        Arrival.same(first, "stored", "batch"),
                        BEATEN,
                        pairs(rivals, latest, first));
        Relation matched = session.materialize(new Relation(
                sql, Stream.concat(Stream.of(identity), arrival.key().stream()).toList()));
        Relation undecided = matched.where("NOT " + BEATEN + " AND NOT " + OLDER);
        if (first.size() == compared.size() || session.count(undecided) == 0) {
            return matched;
        }
        String differing = "SELECT stored.%s FROM %s WHERE NOT %s"
                .formatted(
                        identity.quoted(),
                        pairs(rivals, Arrival.matching(latest, true, undecided, arrival.key()), compared),
                        Arrival.same(compared, "stored", "batch"));
        return session.materialize(new Relation(
                "SELECT * REPLACE (%1$s OR %2$s IN (%3$s) AS %1$s) FROM %4$s"
                        .formatted(BEATEN, identity.quoted(), differing, matched.from()),
                matched.columns()));
    }

    private String pairs(Rivals rivals, Relation batch, List<Column> columns) {
        return rivals.near(batch, columns).from() + " stored JOIN " + batch.from() + " batch ON "
                + arrival.key().stream()
                        .map(column -> "stored.%1$s = batch.%1$s".formatted(column.quoted()))
                        .collect(joining(" AND "));
    }

    private static boolean isSmall(Column column) {
        return Widening.isNumber(column.type())
                || Widening.isPointInTime(column.type())
                || column.type() == DataType.Scalar.BOOLEAN;
    }
}
