import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A {@link Console} that reaches the server of interop/s3/with-server, and no other. */
public class S3AShell extends Console {
  public static void main(String[] args) {
    new S3AShell().serve(args);
  }

  @Override
  void start(File folder, List<String> options) {
    System.setProperty("aws.disableEc2Metadata", "true");
    Map.of(
            "fs.s3a.endpoint", variable("AWS_ENDPOINT_URL"),
            "fs.s3a.endpoint.region", variable("AWS_REGION"),
            "fs.s3a.path.style.access", "true",
            "fs.s3a.connection.ssl.enabled", "false",
            "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "fs.s3a.access.key", variable("AWS_ACCESS_KEY_ID"),
            "fs.s3a.secret.key", variable("AWS_SECRET_ACCESS_KEY"),
            "hadoop.tmp.dir", folder.getPath())
        .forEach(site::set);
  }

  private static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), name);
  }
}
