package dev.penstock.starlark;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A host's module, or any other object whose attributes are fixed. */
public final class Struct implements Value {
    private final String name;
    private final Map<String, Object> attributes;

    public Struct(String name, Map<String, ?> attributes) {
        this.name = name;
        this.attributes = new HashMap<>(attributes);
    }

    /** A module of functions. One named {@code json.decode} is the attribute {@code decode}. */
    public static Struct module(String name, Builtin... functions) {
        Struct module = new Struct(name, Map.of());
        for (Builtin function : functions) {
            String qualified = function.name();
            module.attributes.put(
                    qualified.substring(qualified.lastIndexOf('.') + 1).intern(), function);
        }
        return module;
    }

    /** A copy with one more attribute. */
    public Struct with(String attribute, Object value) {
        Struct copy = new Struct(name, attributes);
        copy.attributes.put(attribute, value);
        return copy;
    }

    @Override
    public String typeName() {
        return name;
    }

    @Override
    public @Nullable Object attribute(String attribute) {
        return attributes.get(attribute);
    }

    @Override
    public Collection<String> attributeNames() {
        return new TreeSet<>(attributes.keySet());
    }

    @Override
    public void forEachReference(Consumer<Object> visitor) {
        attributes.values().forEach(visitor);
    }

    @Override
    public long ownBytes() {
        return 100 + 40L * attributes.size();
    }

    @Override
    public String toString() {
        return "<" + name + ">";
    }
}
