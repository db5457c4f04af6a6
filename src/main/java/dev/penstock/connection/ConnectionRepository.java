package dev.penstock.connection;

import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;

interface ConnectionRepository extends JpaRepository<StoredConnection, String> {
    Optional<StoredConnection> findByIdIgnoreCase(String id);
}
