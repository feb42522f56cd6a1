package org.apache.pig;

/** An accumulator that may need only the start of its bag. */
public interface TerminatingAccumulator<T> extends Accumulator<T> {
  boolean isFinished();
}
