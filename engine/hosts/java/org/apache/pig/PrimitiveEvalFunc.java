package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** A function of one value, which is not called for null. */
public abstract class PrimitiveEvalFunc<I, O> extends EvalFunc<O> {
  public abstract O exec(I input) throws IOException;

  @Override
  @SuppressWarnings("unchecked")
  public O exec(Tuple input) throws IOException {
    return input == null || input.size() == 0 || input.isNull(0) ? null : exec((I) input.get(0));
  }
}
