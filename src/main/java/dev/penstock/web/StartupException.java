package dev.penstock.web;

/** A reason why the server cannot start, which its operator can put right. It is printed without a stack trace. */
public final class StartupException extends RuntimeException {
    public StartupException(String message) {
        super(message);
    }
}
