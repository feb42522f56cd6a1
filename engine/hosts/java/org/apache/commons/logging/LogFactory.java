package org.apache.commons.logging;

/** Gives functions their logs. */
public abstract class LogFactory {
  public static Log getLog(Class<?> owner) {
    return getLog(owner.getName());
  }

  public static Log getLog(String owner) {
    return new Log() {
      public void warn(Object message, Throwable cause) {
        System.err.println("warning: " + owner + ": " + message + (cause == null ? "" : ": " + cause));
      }
    };
  }
}
