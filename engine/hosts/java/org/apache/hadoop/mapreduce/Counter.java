package org.apache.hadoop.mapreduce;

/** A number that a function counts up. */
public interface Counter {
  long getValue();
  void setValue(long value);
  void increment(long amount);
}
