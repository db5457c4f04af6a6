package dev.penstock.starlark.syntax;

import java.util.Optional;

/**
 * A parameter of a {@code def} or a lambda.
 *
 * @param stars empty, {@code *} or {@code **}
 * @param name empty for a bare {@code *}
 * @param annotation as it is spelled; empty if there is none
 */
public record Parameter(int offset, String stars, String name, String annotation, Optional<Expression> defaultValue) {}
