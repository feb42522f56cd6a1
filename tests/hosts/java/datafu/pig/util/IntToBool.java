package datafu.pig.util;

import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** Has the name of a built-in function. */
public class IntToBool extends EvalFunc<String> {
  public String exec(Tuple input) {
    return "from the jar";
  }
}
