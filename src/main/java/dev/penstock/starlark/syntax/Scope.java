package dev.penstock.starlark.syntax;

import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The body of a file, function or comprehension, with its variables. At run time they are in a frame: an array whose
 * first slot is the enclosing scope's frame, and whose next slots are the parameters.
 */
public final class Scope {
    final Map<String, Integer> slots = new LinkedHashMap<>();
    final Set<String> accumulated = new HashSet<>();

    private final String name;
    private final List<Statement> body;
    private int frameSize = 1;

    Scope(String name, List<Statement> body) {
        this.name = name;
        this.body = body;
    }

    /** The function's name; empty for a comprehension. */
    public String name() {
        return name;
    }

    public List<Statement> body() {
        return body;
    }

    public Map<String, Integer> slots() {
        return Collections.unmodifiableMap(slots);
    }

    public int frameSize() {
        return frameSize;
    }

    int newSlot() {
        return frameSize++;
    }

    void declare(String variable) {
        slots.computeIfAbsent(variable, unused -> newSlot());
    }
}
