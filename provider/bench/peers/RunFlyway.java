import java.net.URI;
import org.flywaydb.core.Flyway;

/** Migrates the database in $DATABASE_URL from the folder in the first argument. */
public class RunFlyway {
  public static void main(String[] args) {
    URI url = URI.create(System.getenv("DATABASE_URL"));
    String[] login = url.getUserInfo().split(":", 2);
    Flyway.configure()
        .dataSource("jdbc:postgresql://" + url.getHost() + ":" + url.getPort() + url.getPath(), login[0], login[1])
        .locations("filesystem:" + args[0])
        .load()
        .migrate();
  }
}
