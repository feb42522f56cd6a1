package org.apache.pig;

import java.io.IOException;
import java.util.Iterator;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;

/** An aggregate that pulls the tuples of its bag. */
public abstract class IteratingAccumulatorEvalFunc<T> extends EvalFunc<T> {
  public abstract T exec(Iterator<Tuple> tuples) throws IOException;

  @Override
  public T exec(Tuple input) throws IOException {
    return exec(((DataBag) input.get(0)).iterator());
  }
}
