package org.apache.pig.impl.util;

/** Something that Pig could move to disk. */
public interface Spillable {
  long spill();
  long getMemorySize();
}
