package org.apache.pig.data;

import java.io.Serializable;
import java.util.Iterator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.pig.impl.util.Spillable;

/** A collection of tuples. */
@SuppressWarnings("rawtypes")
public interface DataBag extends Spillable, WritableComparable, Iterable<Tuple>, Serializable {
  long size();
  boolean isSorted();
  boolean isDistinct();
  Iterator<Tuple> iterator();
  void add(Tuple tuple);
  void addAll(DataBag other);
  void clear();
  void markStale(boolean stale);
}
