package org.apache.pig.backend.hadoop.executionengine.physicalLayer;

/** Hadoop ends a task that reports no progress. Nothing here does, so reports have no effect. */
public interface PigProgressable {
  void progress();
  void progress(String message);
}
