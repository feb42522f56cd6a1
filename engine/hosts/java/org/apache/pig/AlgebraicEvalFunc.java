package org.apache.pig;

import java.io.IOException;
import org.apache.pig.data.Tuple;

/** An aggregate that is defined by its stages alone. They are constructed with this object's arguments. */
public abstract class AlgebraicEvalFunc<T> extends AccumulatorEvalFunc<T> implements Algebraic {
  private final String[] arguments;
  private drover.host.Stages stages;

  public AlgebraicEvalFunc(String... arguments) {
    this.arguments = arguments;
  }

  public abstract String getInitial();
  public abstract String getIntermed();
  public abstract String getFinal();

  @Override
  public void accumulate(Tuple input) throws IOException {
    stages().add(input);
  }

  @Override
  @SuppressWarnings("unchecked")
  public T getValue() {
    try {
      return (T) stages().result();
    } catch (IOException e) {
      throw new RuntimeException(e);
    }
  }

  @Override
  public void cleanup() {
    stages().clear();
  }

  private drover.host.Stages stages() {
    if (stages == null)
      stages = new drover.host.Stages(this, arguments);
    return stages;
  }
}
