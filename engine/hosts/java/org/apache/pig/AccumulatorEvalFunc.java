package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** An accumulator that needs no exec of its own. */
public abstract class AccumulatorEvalFunc<T> extends EvalFunc<T> implements Accumulator<T> {
  public abstract void accumulate(Tuple input) throws IOException;
  public abstract T getValue();
  public abstract void cleanup();

  @Override
  public T exec(Tuple input) throws IOException {
    accumulate(input);
    T result = getValue();
    cleanup();
    return result;
  }
}
