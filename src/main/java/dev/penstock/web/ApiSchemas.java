package dev.penstock.web;

import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json31;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.Schema;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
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
            defined.setProperties(properties);
            defined.setRequired(Stream.of(kind.getRecordComponents())
                    .filter(RequiredFields::isRequired)
                    .map(component -> RequiredFields.jsonName(component.getName()))
                    .toList());
        }
        return schema;
    }
}
