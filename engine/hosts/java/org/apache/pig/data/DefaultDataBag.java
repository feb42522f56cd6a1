package org.apache.pig.data;

import java.util.ArrayList;
import java.util.List;

/** A bag that keeps its tuples in the order in which they were added. */
public class DefaultDataBag extends DefaultAbstractBag {
  public DefaultDataBag() {
    this(new ArrayList<>());
  }
  public DefaultDataBag(List<Tuple> tuples) {
    super(tuples);
  }
}
