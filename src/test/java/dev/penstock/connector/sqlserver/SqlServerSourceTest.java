package dev.penstock.connector.sqlserver;

import static dev.penstock.connector.TargetContract.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.connector.Samples;
import dev.penstock.connector.jdbc.DatabaseLink;
import dev.penstock.connector.jdbc.DatabaseSourceContract;
import dev.penstock.connector.jdbc.TestDatabase;
import dev.penstock.engine.Session;
import dev.penstock.spi.DataType;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.Source;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlServerSourceTest extends DatabaseSourceContract {
    @Override
    protected TestDatabase database() {
        return TestSqlServer.DATABASE;
    }

    @Override
    protected List<DataType> types() {
        return TestSqlServer.TYPES;
    }

    @Override
    protected List<String> values(DataType type) {
        return Samples.finite(type);
    }

    @Test
    void keepsTheSeventhDigitOfASecondOrNamesTheColumn() {
        Session work = open();
        DatabaseLink link = database().link(work);
        String query = "SELECT CAST('%s' AS datetime2(7)) AS odd";

        assertThat(TestDatabase.rows(link.query(query.formatted("2027-03-14T02:30:00.1234567"), work), work))
                .containsExactly("2027-03-14 02:30:00.1234567");
        assertFails(
                ErrorCode.VALUE_LOST,
                () -> TestDatabase.rows(link.query(query.formatted("9999-12-31T23:59:59.9999999"), work), work),
                "Column odd");
    }

    @Test
    void failsAsUnavailableWhenTheServerGoesAwayMidRead() {
        Session work = open();
        TdsStandIn server = new TdsStandIn();
        TestDatabase database = TestSqlServer.at(server.connectionString());
        Source source = database.table(database.store(Samples.relation("FROM range(10000)", work), work), work);

        server.hangUpAfter(3);

        assertFails(ErrorCode.UNAVAILABLE, () -> TestDatabase.rows(source, work), "SQL Server");
    }
}
