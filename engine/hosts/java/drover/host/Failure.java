package drover.host;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.StringJoiner;
import org.apache.pig.data.Tuple;

/** What a user's code threw, and how that is told to them. */
final class Failure extends RuntimeException {
  private static final int LONGEST_ARGUMENTS = 200;

  private final transient Tuple arguments;

  Failure(Throwable cause) {
    this(cause, null);
  }

  Failure(Throwable cause, Tuple arguments) {
    super(cause instanceof Failure ? cause.getCause() : cause);
    this.arguments = arguments;
  }

  String summary() {
    if (getCause() instanceof Refusal)
      return getCause().getMessage();
    for (Throwable cause = getCause(); cause != null; cause = cause.getCause()) {
      if (cause instanceof ClassNotFoundException)
        return "it needs the class " + cause.getMessage() + ", which is in no registered jar";
      if (cause instanceof NoSuchMethodError || cause instanceof NoSuchFieldError) {
        return "it needs " + cause.getMessage() + ", which neither drover nor a registered jar has";
      }
    }
    return getCause().toString();
  }

  /** The arguments, and the stack trace without the host's own frames. */
  String details() {
    StringJoiner lines = new StringJoiner("\n");
    if (arguments != null) {
      String text = arguments.toString();
      lines.add("the arguments were "
          + (text.length() > LONGEST_ARGUMENTS ? text.substring(0, LONGEST_ARGUMENTS) + ".." : text));
    }
    if (getCause() instanceof Refusal)
      return lines.toString();
    StringWriter trace = new StringWriter();
    getCause().printStackTrace(new PrintWriter(trace));
    Arrays.stream(trace.toString().split("\n"))
        .filter(line -> !line.matches("\\s*at (drover\\.host|.*\\.reflect)\\..*"))
        .limit(60)
        .forEach(lines::add);
    return lines.toString();
  }
}
