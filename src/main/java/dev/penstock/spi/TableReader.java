package dev.penstock.spi;

import java.util.List;
import java.util.Optional;

/** A connection with tables that SQL names as {@code connection.schema.table}. */
public interface TableReader extends Link {
    List<TableName> tables();

    /** The table of exactly this name or, failing that, the only one that differs from it in case. */
    Optional<Source> table(TableName name, Work work);
}
