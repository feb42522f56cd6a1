package org.apache.pig.data;

import java.util.ArrayList;
import java.util.List;

/** No bag spills here, so this is the default one. */
public class NonSpillableDataBag extends DefaultDataBag {
  public NonSpillableDataBag() {}
  public NonSpillableDataBag(int capacity) {
    super(new ArrayList<>(capacity));
  }
  public NonSpillableDataBag(List<Tuple> tuples) {
    super(tuples);
  }
}
