package dev.penstock.load;

import dev.penstock.spi.Relation;
import java.util.List;

/** What an executor produced. */
public sealed interface Batch {
    /**
     * Rows. A column that held only NULL has the type {@code NULL}.
     *
     * @param scripted whether they come from a script: then a later row beats an earlier one, the script has done its
     *     own cursor filter, and a column whose type clashes with the stored one becomes text
     * @param changes for the report: types that changed while the rows were being produced
     */
    record Rows(Relation relation, boolean scripted, List<LoadReport.SchemaChange> changes) implements Batch {
        public Rows(Relation relation, boolean scripted) {
            this(relation, scripted, List.of());
        }
    }

    /** No rows, and so no columns either. */
    record Empty() implements Batch {}

    /** The model chose to change nothing. */
    record Aborted() implements Batch {}
}
