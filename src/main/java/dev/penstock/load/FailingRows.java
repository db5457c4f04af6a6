package dev.penstock.load;

import dev.penstock.spi.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some of the rows that failed a check, each value as text. Only for those who may read the table. */
public record FailingRows(String check, List<Column> columns, List<List<@Nullable String>> rows) {}
