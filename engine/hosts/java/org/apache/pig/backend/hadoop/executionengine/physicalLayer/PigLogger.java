package org.apache.pig.backend.hadoop.executionengine.physicalLayer;

/** Where a function's warnings go. */
public interface PigLogger {
  void warn(Object source, String message, Enum<?> kind);
}
