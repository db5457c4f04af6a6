package dev.penstock.starlark.syntax;

import java.util.ArrayList;
import java.util.List;

/** A part of the syntax tree. */
public sealed interface Node permits Expression, Statement {
    /** The place that an error in this node points at: its operator if it has one, or else its start. */
    int offset();

    /** The parts that run in this node's own scope, which a function's body does not. */
    default List<? extends Node> children() {
        return List.of();
    }

    /** Joins a node and lists of nodes into one list. */
    static List<Node> join(Node first, List<? extends Node> second, List<? extends Node> third) {
        List<Node> nodes = new ArrayList<>();
        nodes.add(first);
        nodes.addAll(second);
        nodes.addAll(third);
        return nodes;
    }
}
