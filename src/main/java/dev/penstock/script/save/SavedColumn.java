package dev.penstock.script.save;

import dev.penstock.script.standard.TimeValue;
import dev.penstock.starlark.Bytes;
import dev.penstock.starlark.None;
import dev.penstock.starlark.Numbers;
import dev.penstock.starlark.Printer;
import java.math.BigDecimal;

/** Takes one column's values: puts each in the current cells, and notes what its type must be able to hold. */
final class SavedColumn {
    final String name;
    final Cells cells = new Cells();
    final Contents contents = new Contents();

    SavedColumn(String name) {
        this.name = name;
    }

    void put(int row, Object value) {
        if (value instanceof String text) {
            cells.putText(row, contents.note(Cells.TEXT), text);
        } else if (value instanceof Long number) {
            contents.noteInteger(number);
            cells.put(row, Cells.INTEGER, number);
        } else if (value instanceof BigDecimal number) {
            putDecimal(row, number);
        } else if (value instanceof Boolean bool) {
            cells.put(row, contents.note(Cells.BOOLEAN), bool ? 1 : 0);
        } else if (value instanceof Double number) {
            cells.put(row, contents.note(Cells.FLOAT), Double.doubleToRawLongBits(number));
        } else if (value != None.NONE) {
            putOther(row, value);
        }
    }

    void putBytes(int row, int kind, byte[] bytes, int offset, int length) {
        int start = cells.textLength;
        cells.write(bytes, offset, length);
        cells.putWritten(row, contents.note(kind), start);
    }

    private void putDecimal(int row, BigDecimal number) {
        int scale = number.scale();
        contents.noteDigits(number);
        if (scale >= 0 && scale <= Cells.WORD_DIGITS && number.precision() <= Cells.WORD_DIGITS) {
            contents.note(Cells.DECIMAL);
            cells.put(
                    row, Cells.DECIMAL + scale, number.scaleByPowerOfTen(scale).longValue());
        } else {
            cells.putText(row, contents.note(Cells.LONG_NUMBER), Printer.str(number));
        }
    }

    private void putOther(int row, Object value) {
        if (value instanceof TimeValue time) {
            putTime(row, time);
        } else if (value instanceof Number big) {
            contents.noteLongInteger();
            putDecimal(row, Numbers.toDecimal(big));
        } else if (value instanceof Bytes bytes) {
            putBytes(row, Cells.BYTES, bytes.array(), 0, bytes.size());
        } else {
            put(row, value.toString());
        }
    }

    private void putTime(int row, TimeValue value) {
        long micros = value.time().toEpochSecond() * 1_000_000 + value.time().getNano() / 1000;
        if (value.time().getNano() % 1000 != 0) {
            // A timestamp would drop the nanoseconds.
            put(row, value.toString());
        } else if (value.form() == TimeValue.Form.DATE) {
            cells.put(row, contents.note(Cells.DATE), value.time().toLocalDate().toEpochDay());
        } else {
            cells.put(
                    row,
                    contents.note(value.form() == TimeValue.Form.LOCAL ? Cells.TIMESTAMP : Cells.TIMESTAMPTZ),
                    micros);
        }
    }
}
