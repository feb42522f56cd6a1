package org.apache.commons.logging;

/** Gives functions their logs. */
public abstract class LogFactory {
  public static Log getLog(Class<?> owner) {
    return getLog(owner.getName());
  }

  public static Log getLog(String owner) {
    return (message, cause) -> drover.host.FunctionLog.show(owner, message, cause);
  }
}
