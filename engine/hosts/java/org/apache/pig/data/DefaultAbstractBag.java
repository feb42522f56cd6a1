package org.apache.pig.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** What all bags share. They are held in memory. */
public abstract class DefaultAbstractBag implements DataBag {
  protected final Collection<Tuple> mContents;

  DefaultAbstractBag(Collection<Tuple> contents) {
    mContents = contents;
  }

  public long size() {
    return mContents.size();
  }
  public boolean isSorted() {
    return false;
  }
  public boolean isDistinct() {
    return false;
  }
  public Iterator<Tuple> iterator() {
    return mContents.iterator();
  }
  public void add(Tuple tuple) {
    mContents.add(tuple);
  }
  public void addAll(DataBag other) {
    addAll((Iterable<Tuple>) other);
  }
  public void addAll(Collection<Tuple> tuples) {
    addAll((Iterable<Tuple>) tuples);
  }
  public void addAll(Iterable<Tuple> tuples) {
    tuples.forEach(this::add);
  }
  public void clear() {
    mContents.clear();
  }
  public void markStale(boolean stale) {}
  public long spill() {
    return 0;
  }
  public long getMemorySize() {
    return 64 + 128 * size();
  }

  @Override
  public int compareTo(Object other) {
    if (!(other instanceof DataBag))
      return DataType.compare(this, other);
    return DataType.compareInOrder(sorted(this), sorted((DataBag) other));
  }

  private static List<Tuple> sorted(DataBag bag) {
    List<Tuple> tuples = new ArrayList<>();
    bag.forEach(tuples::add);
    tuples.sort(DataType::compare);
    return tuples;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof DataBag && compareTo(other) == 0;
  }

  @Override
  public int hashCode() {
    int hash = 1;
    for (Tuple tuple : this) hash += Objects.hashCode(tuple);
    return hash;
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(",", "{", "}");
    for (Tuple tuple : this) text.add(String.valueOf(tuple));
    return text.toString();
  }

  public void write(DataOutput out) {
    throw DataType.noSerialization();
  }
  public void readFields(DataInput in) {
    throw DataType.noSerialization();
  }
}
