package dev.penstock.load;

import dev.penstock.spi.ErrorCode;
import dev.penstock.model.Graph;
import dev.penstock.model.Manifest;
import java.util.Map;
import dev.penstock.spi.PenstockException;
import dev.penstock.model.ProjectFiles;
import dev.penstock.spi.Suggestions;
import dev.penstock.spi.TableName;
/** A project's files as models in a graph. It does not depend on the server's connections or variables. */
public record CompiledProject(ProjectFiles files, Manifest manifest, Map<TableName, CompiledModel> models, Graph graph) {
    public CompiledModel model(TableName name) {
        CompiledModel model = models.get(name);
        if (model == null) {
            throw new PenstockException(ErrorCode.NOT_FOUND, name + " is not a model." + Suggestions.didYouMean(name.toString(), models.keySet().stream().map(TableName::toString).toList()));
        }
        return model;
    }
}
