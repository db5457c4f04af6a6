package dev.penstock.connector.jdbc;

import dev.penstock.spi.Connector;
import dev.penstock.spi.Connector.Capability;
import dev.penstock.spi.Setting;
import dev.penstock.spi.TableName;
import dev.penstock.spi.TableWriter;
import dev.penstock.spi.Target;
import dev.penstock.spi.Work;
import java.util.List;
import java.util.Set;

/** A link whose tables can also be targets. */
public final class WritableLink extends DatabaseLink implements TableWriter {
    private final Database database;
    private final TargetDialect dialect;

    public WritableLink(Database database, TargetDialect dialect) {
        super(database);
        this.database = database;
        this.dialect = dialect;
    }

    /** The description of a connection type whose links are these. */
    public static Connector.Description describe(String type, String label, String help, List<Setting> settings) {
        return new Connector.Description(
                type,
                label,
                help,
                settings,
                Set.of(Capability.READ_TABLES, Capability.REMOTE_QUERY, Capability.WRITE_TABLES),
                Set.of(Target.Ability.values()));
    }

    @Override
    public Target target(TableName name, Work work) {
        return new DatabaseTarget(database, dialect, name, work);
    }
}
