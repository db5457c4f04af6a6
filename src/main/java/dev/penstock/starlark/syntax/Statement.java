package dev.penstock.starlark.syntax;

import dev.penstock.starlark.Operator;
import dev.penstock.starlark.syntax.Expression.Literal;
import dev.penstock.starlark.syntax.Expression.Name;
import java.util.List;

/** A node that is run for its effect. A {@code def} is an assignment, and {@code pass} leaves nothing. */
public sealed interface Statement extends Node {
    record Evaluate(int offset, Expression value) implements Statement {
        @Override
        public List<Expression> children() {
            return List.of(value);
        }
    }

    record Assign(int offset, Expression target, Expression value) implements Statement {
        @Override
        public List<Expression> children() {
            return List.of(target, value);
        }
    }

    /** An augmented assignment, such as {@code +=}. */
    record Update(int offset, Operator operator, Expression target, Expression value) implements Statement {
        @Override
        public List<Expression> children() {
            return List.of(target, value);
        }
    }

    /** An entry of a dict comprehension: the dict, the key and the value, evaluated in that order. */
    record Put(int offset, List<Expression> children) implements Statement {}

    record If(int offset, Expression test, List<Statement> then, List<Statement> otherwise) implements Statement {
        @Override
        public List<Node> children() {
            return Node.join(test, then, otherwise);
        }
    }

    record While(int offset, Expression test, List<Statement> body) implements Statement {
        @Override
        public List<Node> children() {
            return Node.join(test, body, List.of());
        }
    }

    /** A loop. {@code walk} is a variable of its own that holds the iteration. */
    record For(int offset, Expression target, Expression source, List<Statement> body, Binding walk)
            implements Statement {
        @Override
        public List<Node> children() {
            return Node.join(target, List.of(source), body);
        }
    }

    /** {@code break}, or else {@code continue}. */
    record Jump(int offset, boolean isBreak) implements Statement {}

    record Return(int offset, Expression value) implements Statement {
        @Override
        public List<Expression> children() {
            return List.of(value);
        }
    }

    /** Binds each of {@code targets} to the library's global that is named at the same place in {@code symbols}. */
    record Load(int offset, Literal module, List<Literal> symbols, List<Name> targets) implements Statement {}
}
