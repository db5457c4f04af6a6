package dev.penstock.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.ImmutableSet;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json31;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.Schema;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Makes the OpenAPI document's schemas say what Penstock's mapper does: snake_case names, and which fields are required. */
@Component
final class ApiSchemas implements ModelConverter {
    @Override
    @SuppressWarnings("rawtypes")
    public @Nullable Schema resolve(AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
        Class<?> kind = Json31.mapper().constructType(type.getType()).getRawClass();
        if (JsonNode.class.isAssignableFrom(kind)) {
            return new JsonSchema();
        }
        Schema<?> schema = chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
        Schema<?> defined = schema == null || schema.get$ref() == null
                ? schema
                : context.getDefinedModels()
                        .get(schema.get$ref().substring(schema.get$ref().lastIndexOf('/') + 1));
        if (kind.isRecord() && defined != null && defined.getProperties() != null) {
            Map<String, Schema> properties = new LinkedHashMap<>();
            defined.getProperties()
                    .forEach((name, property) -> properties.put(
                            RequiredFields.jsonName(name), property.name(RequiredFields.jsonName(name))));
            Stream.of(kind.getRecordComponents())
                    .filter(RequiredFields::isNullable)
                    .forEach(component -> properties.computeIfPresent(
                            RequiredFields.jsonName(component.getName()), (name, property) -> orNull(property)));
            defined.setProperties(properties);
            defined.setRequired(Stream.of(kind.getRecordComponents())
                    .filter(component -> !RequiredFields.isNullable(component)
                            && !component.getType().isPrimitive()
                            && !component.getAccessor().isAnnotationPresent(JsonInclude.class))
                    .map(component -> RequiredFields.jsonName(component.getName()))
                    .toList());
        }
        return schema;
    }

    private static Schema<?> orNull(Schema<?> schema) {
        if (schema.get$ref() != null) {
            return new JsonSchema()
                    .addOneOfItem(new JsonSchema().$ref(schema.get$ref()))
                    .addOneOfItem(new JsonSchema().types(Set.of("null")));
        }
        if (schema.getTypes() != null && !schema.getTypes().contains("null")) {
            schema.setTypes(ImmutableSet.<String>builder()
                    .addAll(schema.getTypes())
                    .add("null")
                    .build());
        }
        return schema;
    }
}
