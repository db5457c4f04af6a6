package dev.penstock.run;

/** A bean that follows up on runs. */
public interface RunListener {
    /** Called inside the transaction that ends the run, so what it stores is stored exactly once. It must only use the database. */
    void ended(Run run);
}
