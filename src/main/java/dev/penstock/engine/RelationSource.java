package dev.penstock.engine;

import dev.penstock.spi.Column;
import dev.penstock.spi.Relation;
import dev.penstock.spi.Scan;
import dev.penstock.spi.ScanRequest;
import dev.penstock.spi.Source;
import java.util.List;
import java.util.Optional;

/** A query that can be run many times, as a source. The engine narrows it by itself. */
public record RelationSource(Relation rows, Optional<String> version) implements Source {
    public RelationSource(Relation rows) {
        this(rows, Optional.empty());
    }

    @Override
    public List<Column> columns() {
        return rows.columns();
    }

    @Override
    public Scan scan(ScanRequest request) {
        return new Scan.Query(rows.sql(), Scan.Pushed.NOTHING);
    }

    @Override
    public boolean gainsFromPushdown() {
        return false;
    }
}
