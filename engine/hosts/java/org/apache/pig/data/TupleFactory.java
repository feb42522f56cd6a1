package org.apache.pig.data;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Makes tuples. */
public abstract class TupleFactory {
  private static final TupleFactory INSTANCE = new DefaultTupleFactory();

  public static TupleFactory getInstance() {
    return INSTANCE;
  }

  public Tuple newTuple() {
    return new DefaultTuple();
  }
  public Tuple newTuple(int size) {
    return newTuple(Collections.nCopies(size, null));
  }
  public Tuple newTuple(List<?> fields) {
    return new DefaultTuple(new ArrayList<>(fields));
  }
  public Tuple newTuple(Object field) {
    return newTuple(Collections.singletonList(field));
  }
  @SuppressWarnings("unchecked")
  public Tuple newTupleNoCopy(List<?> fields) {
    return new DefaultTuple((List<Object>) fields);
  }
  public Class<? extends Tuple> tupleClass() {
    return DefaultTuple.class;
  }
}
