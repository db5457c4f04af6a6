package dev.penstock.starlark;

import java.util.Arrays;
import java.util.Collection;

/** Starlark's {@code list}. */
public final class StarlarkList extends Sequence {
    public StarlarkList() {
        super(NO_ELEMENTS);
    }

    private StarlarkList(Object[] elements) {
        super(elements);
    }

    /** A list that takes over the array. */
    public static StarlarkList of(Object... elements) {
        return new StarlarkList(elements);
    }

    public static StarlarkList copyOf(Collection<?> elements) {
        return new StarlarkList(elements.toArray());
    }

    @Override
    public StarlarkList withElements(Object[] replacement) {
        return new StarlarkList(replacement);
    }

    @Override
    public String typeName() {
        return "list";
    }

    public void add(Object element) {
        checkMutable();
        if (size == elements.length) {
            grow(1);
        }
        elements[size++] = element;
    }

    public void addAll(Object[] more) {
        checkMutable();
        if (more.length > elements.length - size) {
            grow(more.length);
        }
        System.arraycopy(more, 0, elements, size, more.length);
        size += more.length;
    }

    public void set(int position, Object element) {
        checkMutable();
        // Reading is much cheaper than writing, which the garbage collector must track.
        if (elements[position] != element) {
            elements[position] = element;
        }
    }

    public void insert(int position, Object element) {
        StarlarkThread.work((size - position) / 16);
        add(element);
        System.arraycopy(elements, position, elements, position + 1, size - 1 - position);
        elements[position] = element;
    }

    public Object remove(int position) {
        checkMutable();
        Object removed = elements[position];
        if (position < size - 1) {
            StarlarkThread.work((size - position) / 16);
            System.arraycopy(elements, position + 1, elements, position, size - 1 - position);
        }
        Arrays.fill(elements, size - 1, size--, null);
        return removed;
    }

    public void clear() {
        checkMutable();
        elements = NO_ELEMENTS;
        size = 0;
    }

    private void grow(int extra) {
        long capacity = Math.max((long) size + extra, size + size / 2 + 4L);
        StarlarkThread.reserve(4 * capacity);
        elements = Arrays.copyOf(elements, Math.toIntExact(capacity));
    }
}
