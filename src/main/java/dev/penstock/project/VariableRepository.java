package dev.penstock.project;

import java.util.List;
import java.util.Optional;
import org.springframework.data.repository.CrudRepository;

interface VariableRepository extends CrudRepository<StoredVariable, StoredVariable.Key> {
    List<StoredVariable> findByKeyProjectOrderByKeyName(String project);

    Optional<StoredVariable> findByKeyProjectAndKeyNameIgnoreCase(String project, String name);

    void deleteByKeyProject(String project);
}
