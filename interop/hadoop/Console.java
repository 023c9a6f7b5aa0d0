import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs commands in one JVM, until standard input ends.
 *
 * <p>A command is a line of words separated by tabs. "fs ARGUMENT…" is Hadoop's shell. The start,
 * and each command's output, ends with a NUL, an exit status and a newline.
 */
public abstract class Console {
  /** The settings of clients. */
  final Configuration site = new Configuration(false);

  abstract void start(File folder, List<String> options) throws Exception;

  /** Runs a command other than "fs". */
  void run(String[] words) throws Exception {
    throw new IllegalArgumentException(words[0]);
  }

  Configuration client() {
    Configuration conf = new Configuration();
    site.forEach(setting -> conf.set(setting.getKey(), setting.getValue()));
    return conf;
  }

  /** Takes a folder and options, and ends the process. */
  final void serve(String[] args) {
    PrintStream replies = System.out;
    try {
      System.setOut(System.err);
      org.apache.log4j.Logger.getRootLogger().setLevel(org.apache.log4j.Level.ERROR);
      start(new File(args[0]).getAbsoluteFile(), List.of(args).subList(1, args.length));
      System.setOut(replies);
      var commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (int status = 0; ; ) {
        replies.print("\0" + status + "\n");
        replies.flush();
        String line = commands.readLine();
        if (line == null) {
          Runtime.getRuntime().halt(0);
        }
        status = dispatch(line.split("\t"));
      }
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private int dispatch(String[] words) throws Exception {
    if (words[0].equals("fs")) {
      return ToolRunner.run(new FsShell(client()), Arrays.copyOfRange(words, 1, words.length));
    }
    run(words);
    return 0;
  }
}
