package dev.penstock.connector.format.values;

import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;

/** What the dates and timestamps of a column need of its type. */
final class MomentRange {
    /** Whether some have day and month between slashes or dashes. Between dots, the day comes first everywhere. */
    boolean undotted;

    boolean unordered;
    private boolean timed;
    private boolean zoned;
    private boolean unzoned;
    private boolean nanoseconds;
    private boolean beyondNanosecondRange;

    void add(MomentText moment) {
        unordered |= moment.unordered;
        undotted |= moment.unordered && !moment.dotted;
        timed |= moment.hasTime;
        zoned |= moment.hasZone;
        unzoned |= !moment.hasZone;
        nanoseconds |= moment.nanos % 1000 != 0;
        beyondNanosecondRange |= !moment.fitsNanosecondRange();
    }

    void add(MomentRange other) {
        unordered |= other.unordered;
        undotted |= other.undotted;
        timed |= other.timed;
        zoned |= other.zoned;
        unzoned |= other.unzoned;
        nanoseconds |= other.nanoseconds;
        beyondNanosecondRange |= other.beyondNanosecondRange;
    }

    /** The type that holds every one of them: text, if no other does. */
    DataType type() {
        if (zoned) {
            return unzoned || nanoseconds ? Scalar.VARCHAR : Scalar.TIMESTAMPTZ;
        }
        if (nanoseconds) {
            return beyondNanosecondRange ? Scalar.VARCHAR : Scalar.TIMESTAMP_NS;
        }
        return timed ? Scalar.TIMESTAMP : Scalar.DATE;
    }
}
