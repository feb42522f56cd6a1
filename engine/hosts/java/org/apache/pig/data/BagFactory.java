package org.apache.pig.data;

import java.util.Comparator;
import java.util.List;

/** Makes bags. */
public abstract class BagFactory {
  private static final BagFactory INSTANCE = new DefaultBagFactory();

  public static BagFactory getInstance() {
    return INSTANCE;
  }

  public DataBag newDefaultBag() {
    return new DefaultDataBag();
  }
  public DataBag newDefaultBag(List<Tuple> tuples) {
    return new DefaultDataBag(tuples);
  }
  public DataBag newDistinctBag() {
    return new DistinctDataBag();
  }
  public DataBag newSortedBag(Comparator<Tuple> order) {
    return new SortedDataBag(order);
  }
  public DataBag newLimitedSortedBag(Comparator<Tuple> order, long limit) {
    return new SortedDataBag(order, limit);
  }
}
