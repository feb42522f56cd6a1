package org.apache.commons.logging;

/** A function's log. Warnings and errors go to the job's log; the rest is dropped. */
public interface Log {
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
