package dev.penstock.executor.starlark;

import dev.penstock.model.Model;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import dev.penstock.starlark.Dict;
import dev.penstock.starlark.None;
import dev.penstock.starlark.Numbers;
import dev.penstock.starlark.StarlarkList;
import dev.penstock.starlark.StarlarkThread;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a YAML model's config into arguments. Variables are filled in after parsing, so a value cannot change the YAML's
 * structure, and no secret is part of the model's definition.
 */
record Config(Model.Call call, Function<String, Optional<String>> variables) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\$\\{|\\$\\{(\\w{1,200})(?::-([^}]{0,1000}))?}");

    Map<String, Object> arguments() {
        Map<String, Object> arguments = new LinkedHashMap<>();
        call.config().forEach((name, value) -> arguments.put(name, valueOf(value)));
        return arguments;
    }

    private Object valueOf(@Nullable Object value) {
        if (value instanceof String text) {
            return PLACEHOLDER.matcher(text).replaceAll(placeholder -> Matcher.quoteReplacement(fill(placeholder)));
        } else if (value instanceof BigDecimal number) {
            return number.scale() == 0 ? Numbers.integer(number.toBigInteger()) : number;
        } else if (value instanceof List<?> items) {
            return StarlarkList.of(items.stream().map(this::valueOf).toArray());
        } else if (value instanceof Map<?, ?> entries) {
            Dict dict = new Dict();
            entries.forEach((key, entry) -> dict.put(key, valueOf(entry)));
            return dict;
        }
        return value == null ? None.NONE : value;
    }

    private String fill(MatchResult placeholder) {
        String name = placeholder.group(1);
        if (name == null) {
            return "${";
        }
        String text = variables
                .apply(name)
                .or(() -> Optional.ofNullable(placeholder.group(2)))
                .orElseThrow(() -> new PenstockException(
                        ErrorCode.NOT_FOUND,
                        call.source().location(),
                        "The config uses ${" + name + "}, but the project has no variable " + name
                                + ". Set it, or give a default: ${" + name + ":-value}."));
        StarlarkThread.work(text.length());
        return text;
    }
}
