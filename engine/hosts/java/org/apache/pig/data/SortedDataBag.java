package org.apache.pig.data;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** A bag that gives its tuples in order, up to a limit. */
public class SortedDataBag extends DefaultAbstractBag {
  private final transient Comparator<Tuple> order;
  private final long limit;

  /** A null order is Pig's own. */
  public SortedDataBag(Comparator<Tuple> order) {
    this(order, Long.MAX_VALUE);
  }

  SortedDataBag(Comparator<Tuple> order, long limit) {
    super(new ArrayList<>());
    this.order = order == null ? DataType::compare : order;
    this.limit = limit;
  }

  @Override
  public boolean isSorted() {
    return true;
  }
  @Override
  public long size() {
    return Math.min(super.size(), limit);
  }

  @Override
  public Iterator<Tuple> iterator() {
    List<Tuple> tuples = new ArrayList<>(mContents);
    tuples.sort(order);
    return tuples.subList(0, (int) size()).iterator();
  }
}
