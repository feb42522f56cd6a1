package drover.host;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** Computes an Algebraic function through its three stages, as Pig's combiner does. */
public final class Stages {
  private static final TupleFactory TUPLES = TupleFactory.getInstance();

  private final EvalFunc<?> initial;
  private final EvalFunc<?> intermediate;
  private final EvalFunc<?> last;
  private DataBag partials = new DefaultDataBag();

  public <F extends EvalFunc<?> & Algebraic> Stages(F function, String[] arguments) {
    initial = stage(function.getInitial(), function, arguments);
    intermediate = stage(function.getIntermed(), function, arguments);
    last = stage(function.getFinal(), function, arguments);
  }

  private static EvalFunc<?> stage(String name, EvalFunc<?> whole, String[] arguments) {
    FuncSpec spec = new FuncSpec(name);
    EvalFunc<?> stage =
        Call.construct(spec.getClassName(), spec.getCtorArgs() == null ? arguments : spec.getCtorArgs());
    stage.setUDFContextSignature(Call.signature());
    stage.setInputSchema(whole.getInputSchema());
    return stage;
  }

  /** The first argument is the bag. The first stage sees one of its tuples at a time. */
  public void add(Tuple input) throws IOException {
    DataBag firsts = new DefaultDataBag();
    for (Tuple member : (DataBag) input.get(0)) {
      Tuple single = TUPLES.newTuple(input.getAll());
      single.set(0, new DefaultDataBag(new ArrayList<>(Collections.singleton(member))));
      firsts.add((Tuple) initial.exec(single));
    }
    if (firsts.size() > 0)
      partials.add((Tuple) intermediate.exec(TUPLES.newTuple(firsts)));
  }

  public Object result() throws IOException {
    return last.exec(TUPLES.newTuple(partials));
  }

  public void clear() {
    partials = new DefaultDataBag();
  }
}
