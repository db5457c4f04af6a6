package dev.penstock.spi;

/** A connection whose tables can be a model's target. */
public interface TableWriter extends Link {
    Target target(TableName name, Work work);
}
