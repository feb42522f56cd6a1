package org.apache.pig.impl.util;

import java.io.IOException;

/** Wraps an exception in the one kind that exec may throw. */
public class WrappedIOException {
  public static IOException wrap(Throwable cause) {
    return wrap(cause.getMessage(), cause);
  }
  public static IOException wrap(String message, Throwable cause) {
    return new IOException(message, cause);
  }
}
