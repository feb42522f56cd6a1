package org.apache.hadoop.io;

/** Tuples and bags have this parent in Pig, so compiled functions may name it. */
public interface WritableComparable<T> extends Writable, Comparable<T> {}
