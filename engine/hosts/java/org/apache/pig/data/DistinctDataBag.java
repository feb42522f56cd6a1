package org.apache.pig.data;

import java.util.HashSet;

/** A bag that drops repeated tuples. */
public class DistinctDataBag extends DefaultAbstractBag {
  public DistinctDataBag() {
    super(new HashSet<>());
  }

  @Override
  public boolean isDistinct() {
    return true;
  }
}
