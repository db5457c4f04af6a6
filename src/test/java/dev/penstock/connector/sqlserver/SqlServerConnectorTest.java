package dev.penstock.connector.sqlserver;

import static dev.penstock.connector.TargetContract.assertFails;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.connector.ConnectorContract;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.Settings;
import dev.penstock.spi.Sql;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerConnectorTest extends ConnectorContract {
    private static final String STAND_IN = TestSqlServer.STAND_IN.connectionString();

    @Override
    protected String type() {
        return "sqlserver";
    }

    @Override
    protected Settings working() {
        return TestSqlServer.DATABASE.settings();
    }

    @Override
    protected List<Settings> broken() {
        return List.of(TestSqlServer.at(STAND_IN + ";Pwd=qk_55aa77cc").settings());
    }

    @Test
    void refusesAServerWithoutEncryptionUnlessToldOtherwise() {
        assertFails(ErrorCode.REJECTED, TestSqlServer.at(STAND_IN.replace(";Encrypt=no", ""))::test, "encryption");
    }

    @Test
    void callsAWrongPasswordARefusal() {
        assertFails(ErrorCode.REJECTED, TestSqlServer.at(STAND_IN + ";Pwd=wrong")::test, "Login failed");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            server=tcp:db,1444;user id=a                  | portNumber             | 1444
            Data Source = db\\SQLEXPRESS                  | instanceName           | SQLEXPRESS
            Addr=(local)                                  | serverName             | localhost
            Server=[::1],1433                             | serverName             | ::1
            Server=db;Initial Catalog=dwh;;               | databaseName           | dwh
            Server=db;UID=a;uid=b                         | user                   | b
            Server=db;Password= a=b c ;Pooling=false      | password               | a=b c
            Server=db;Password="a;""b'"                   | password               | a;"b'
            Server=db;Password='a;''b' ;App=x             | password               | a;'b
            Server=db;PWD={a;}}b}                         | password               | a;}b
            Server=db                                     | encrypt                | true
            Server=db;Encrypt=Strict                      | encrypt                | strict
            Server=db;Trust Server Certificate=yes        | trustServerCertificate | true
            Server=db;Connection Timeout=5                | loginTimeout           | 5
            jdbc:sqlserver://db:1444;databaseName=dwh     | portNumber             | 1444
            jdbc:sqlserver://;serverName=db;User Id=a     | user                   | a
            """)
    void readsSynonymsQuotesAndAddresses(String text, String property, String value) {
        assertThat(ConnectionString.parse(text).get(property)).contains(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Server=db;Databse=x                           | Databse is not a known key. Did you mean database?
            jdbc:sqlserver://db;colour=red                | colour is not a known key
            Server=db;Password=qk;55aa=77                 | The start of part 3 is not a known key
            Server=db;Password=qk;55aa                    | Part 3 is not key=value
            Server=db;Password="qk55aa                    | Part 2 is not key=value
            Database=x                                    | names no Server
            Server=np:\\\\db\\pipe\\sql\\query            | Only TCP
            Server=db;Encrypt=maybe                       | encrypt must be true or false
            Server=db;Integrated Security=SSPI            | Sign in with User ID and Password
            Server=db;Authentication=Active Directory Default | Sign in with User ID and Password
            """)
    void refusesWhatItCannotHonourWithoutShowingThePassword(String text, String message) {
        assertThatThrownBy(() -> connector().validate(TestSqlServer.at(text).settings()))
                .hasMessageContaining(message)
                .hasMessageNotContaining("55aa");
    }

    @Test
    void readsBackAnyQuotedPasswordAndMasksIt() {
        Random random = new Random(5);
        for (int i = 0; i < 300; i++) {
            String password = random.ints(1 + random.nextInt(8), 0, 10)
                    .mapToObj(place -> "a é;='\"{}\n".substring(place, place + 1))
                    .collect(joining());
            String quoted = List.of(Sql.name(password), Sql.text(password), "{" + password.replace("}", "}}") + "}")
                    .get(i % 3);

            assertThat(connector()
                            .innerSecrets(TestSqlServer.at("Password=" + quoted + ";Server=db")
                                    .settings()))
                    .containsExactly(password);
        }
    }
}
