package dev.penstock.starlark.eval;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.penstock.starlark.syntax.Binding;
import dev.penstock.starlark.syntax.Expression;
import dev.penstock.starlark.syntax.Node;
import dev.penstock.starlark.syntax.Scope;
import dev.penstock.starlark.syntax.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds the parts of a file that can run. */
final class Reach {
    private Reach() {}

    /** The nodes of the top-level code, and of each top-level function that it or a wanted one names, at any remove. */
    static List<Node> nodes(Scope file, Set<String> wanted) {
        ListMultimap<String, Node> bodies = ArrayListMultimap.create();
        List<Node> nodes = new ArrayList<>();
        for (Statement statement : file.body()) {
            if (statement instanceof Statement.Assign assign
                    && assign.target() instanceof Expression.Name name
                    && assign.value() instanceof Expression.Function function) {
                bodies.putAll(name.text(), function.scope().body());
                nodes.addAll(function.children());
            } else {
                nodes.add(statement);
            }
        }
        wanted.forEach(name -> nodes.addAll(bodies.removeAll(name)));
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            nodes.addAll(node.children());
            if (node instanceof Expression.Function inner) {
                nodes.addAll(inner.scope().body());
            } else if (node instanceof Expression.Comprehension inner) {
                nodes.addAll(inner.scope().body());
            } else if (node instanceof Expression.Name name && name.binding().kind() == Binding.Kind.GLOBAL) {
                nodes.addAll(bodies.removeAll(name.text()));
            }
        }
        return nodes;
    }
}
