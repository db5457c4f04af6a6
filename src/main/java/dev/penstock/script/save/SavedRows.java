package dev.penstock.script.save;

import com.google.common.base.Ascii;
import dev.penstock.spi.Work;
import dev.penstock.starlark.Dict;
import dev.penstock.starlark.Layout;
import dev.penstock.starlark.Printer;
import dev.penstock.starlark.StarlarkException;
import dev.penstock.starlark.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows that one step's script has saved. Only the latest few megabytes are in memory. */
public final class SavedRows implements Value {
    private static final int MOST_COLUMNS = 2000;
    private static final int LONGEST_NAME = 1000;
    private static final long MOST_ROWS = 200_000_000;
    private static final int STRETCH_BYTES = 4 << 20;
    private static final int STRETCH_ROWS = 1 << 14;
    private static final int MOST_ROW_BYTES = 64 << 20;

    private final Work work;
    private final Spill spill;
    private final List<SavedColumn> columns = new ArrayList<>();
    private final Map<Object, SavedColumn> byName = new HashMap<>();
    private final Map<String, String> namesByLowerCase = new HashMap<>();
    private @Nullable Layout lastLayout;
    private SavedColumn[] lastColumns = {};
    private long spilledRows;
    private int rows;
    private long textBytes;

    public SavedRows(Work work) {
        this.work = work;
        this.spill = new Spill(work);
    }

    @Override
    public String typeName() {
        return "save";
    }

    long count() {
        return spilledRows + rows;
    }

    void add(Dict row) {
        int earlierColumns = columns.size();
        if (row.sharedLayout() == null || row.sharedLayout() != lastLayout) {
            findColumns(row);
        }
        if (rows == STRETCH_ROWS || (long) rows * columns.size() * Cells.BYTES_PER_ROW + textBytes > STRETCH_BYTES) {
            spill(columns.subList(0, earlierColumns));
        }
        SavedColumn[] targets = lastColumns;
        long mostText = textBytes + MOST_ROW_BYTES;
        int i = 0;
        try {
            for (; i < targets.length; i++) {
                textBytes += targets[i].put(rows, row.valueAt(i));
                if (textBytes > mostText) {
                    throw StarlarkException.limit("the row has passed the limit of 64 MB");
                }
            }
        } catch (StarlarkException e) {
            throw new StarlarkException(e.kind(), "column " + targets[i].name + ": " + e.getMessage(), e.getCause());
        }
        rows++;
    }

    /** Ends the saving. Gives nothing if no row was saved. */
    public Optional<TypedRows> finish() {
        if (count() == 0) {
            return Optional.empty();
        }
        work.log().addRows(rows);
        try {
            return Optional.of(TypedRows.of(columns, spill, rows, work));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void findColumns(Dict row) {
        lastLayout = null;
        lastColumns = new SavedColumn[row.size()];
        for (int i = 0; i < lastColumns.length; i++) {
            SavedColumn column = byName.get(row.keyAt(i));
            lastColumns[i] = column == null ? addColumn(row.keyAt(i)) : column;
        }
        lastLayout = row.sharedLayout();
    }

    private SavedColumn addColumn(Object key) {
        if (!(key instanceof String name) || !isName(name)) {
            throw new StarlarkException("the key " + Printer.brief(key)
                    + " cannot name a column. A name is text of 1 to 1,000 characters, without NUL");
        }
        String alike = namesByLowerCase.putIfAbsent(Ascii.toLowerCase(name), name);
        if (alike != null) {
            throw new StarlarkException("the keys " + Printer.repr(alike) + " and " + Printer.repr(name)
                    + " differ only in case, so SQL could not tell their columns apart. Rename one");
        }
        if (columns.size() == MOST_COLUMNS) {
            throw StarlarkException.limit(
                    "the rows have more than 2,000 different keys. If the keys are data, save them as a column's values");
        }
        SavedColumn column = new SavedColumn(name);
        columns.add(column);
        byName.put(name, column);
        return column;
    }

    private static boolean isName(String key) {
        return !key.isEmpty()
                && key.length() <= LONGEST_NAME
                && key.codePoints().noneMatch(point -> point == 0 || Character.getType(point) == Character.SURROGATE);
    }

    private void spill(List<SavedColumn> filled) {
        if (count() >= MOST_ROWS) {
            throw StarlarkException.limit(
                    "the script passed its limit of 200 million rows. Look for a loop that never ends, or load less in one run");
        }
        List<Cells> cells = filled.stream().map(column -> column.cells).toList();
        try {
            spill.add(cells, rows);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        cells.forEach(Cells::clear);
        work.log().addRows(rows);
        spilledRows += rows;
        rows = 0;
        textBytes = 0;
    }
}
