package drover.host;

/** What the logging libraries' stand-ins share. Warnings and errors go to the job's log; the rest is dropped. */
public interface FunctionLog {
  static void show(String owner, Object message, Throwable cause) {
    System.err.println("warning: " + owner + ": " + message + (cause == null ? "" : ": " + cause));
  }

  default boolean isTraceEnabled() {
    return false;
  }
  default boolean isDebugEnabled() {
    return false;
  }
  default boolean isInfoEnabled() {
    return false;
  }
  default boolean isWarnEnabled() {
    return true;
  }
  default boolean isErrorEnabled() {
    return true;
  }
  default boolean isFatalEnabled() {
    return true;
  }

  default void trace(Object message) {}
  default void trace(Object message, Throwable cause) {}
  default void debug(Object message) {}
  default void debug(Object message, Throwable cause) {}
  default void info(Object message) {}
  default void info(Object message, Throwable cause) {}
  default void warn(Object message) {
    warn(message, null);
  }
  void warn(Object message, Throwable cause);
  default void error(Object message) {
    warn(message);
  }
  default void error(Object message, Throwable cause) {
    warn(message, cause);
  }
  default void fatal(Object message) {
    warn(message);
  }
  default void fatal(Object message, Throwable cause) {
    warn(message, cause);
  }
}
