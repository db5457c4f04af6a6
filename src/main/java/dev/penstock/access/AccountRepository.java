package dev.penstock.access;

import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;

interface AccountRepository extends JpaRepository<Account, String> {
    Optional<Account> findByIdentity(String identity);
}
