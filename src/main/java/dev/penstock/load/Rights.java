package dev.penstock.load;

import dev.penstock.spi.TableName;
import java.util.function.Consumer;

/**
 * What the author of a query may read of all that the project can. A model may read all of it.
 *
 * @param table throws unless a table of the project may be read
 * @param shared throws unless other projects' tables may be read
 * @param connections throws unless connections may be queried directly
 */
public record Rights(Consumer<TableName> table, Runnable shared, Runnable connections) {
    public static final Rights ALL = new Rights(table -> {}, () -> {}, () -> {});
}
