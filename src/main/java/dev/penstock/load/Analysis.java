package dev.penstock.load;

import dev.penstock.engine.Reference;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What can be known of a model from its files alone.
 *
 * @param definition text that changes whenever what the model does changes, its libraries included
 * @param references what it reads; those that are the project's models become its dependencies
 * @param variables the variables that it reads, or nothing if they cannot be listed
 * @param repeatable whether the same inputs and variables give the same rows, so that it may be skipped
 */
public record Analysis(
        String definition, List<Reference> references, Optional<Set<String>> variables, boolean repeatable) {}
