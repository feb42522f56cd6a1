package org.apache.log4j;

import drover.host.FunctionLog;

/** A function's log. */
public class Logger implements FunctionLog {
  private final String owner;

  private Logger(String owner) {
    this.owner = owner;
  }

  public static Logger getLogger(Class<?> owner) {
    return getLogger(owner.getName());
  }

  public static Logger getLogger(String owner) {
    return new Logger(owner);
  }

  public void warn(Object message, Throwable cause) {
    FunctionLog.show(owner, message, cause);
  }
}
