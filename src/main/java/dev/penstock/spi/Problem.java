package dev.penstock.spi;

/** One reason why a project cannot be deployed. */
public record Problem(String file, int line, int column, String message) {
    public static Problem at(Location location, String message) {
        return new Problem(location.file(), location.line(), location.column(), message);
    }

    public static Problem of(PenstockException failure, Location otherwise) {
        return at(failure.location().orElse(otherwise), failure.reason());
    }

    @Override
    public String toString() {
        return new Location(file, line, column) + ": " + message;
    }
}
