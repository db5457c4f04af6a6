package dev.penstock.script.http;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;

/** A request that may succeed later, but has been tried as often as its script allowed. */
public final class OutOfRetriesException extends PenstockException {
    OutOfRetriesException(String message) {
        super(ErrorCode.UNAVAILABLE, message);
    }
}
