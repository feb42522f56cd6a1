package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** An aggregate that can take its bag in pieces. */
public interface Accumulator<T> {
  void accumulate(Tuple input) throws IOException;
  T getValue();
  void cleanup();
}
