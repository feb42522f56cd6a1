package drover.host;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Picks the entry of getArgToFuncMapping that fits a call's arguments best, as Pig does. */
final class Overloads {
  private static final int NEVER = 1 << 20;
  private static final String WIDENING = new String(new char[] {DataType.BOOLEAN, DataType.INTEGER, DataType.LONG,
      DataType.FLOAT, DataType.DOUBLE, DataType.BIGINTEGER, DataType.BIGDECIMAL});

  static FuncSpec choose(List<FuncSpec> overloads, Schema arguments, boolean repeatsLast) {
    List<FuncSpec> best = new ArrayList<>();
    long least = NEVER - 1;
    for (FuncSpec overload : overloads) {
      long cost = cost(arguments, parameters(overload, arguments.size(), repeatsLast));
      if (cost < least)
        best.clear();
      if (cost <= least)
        best.add(overload);
      least = Math.min(least, cost);
    }
    if (best.size() == 1 || least == 0)
      return best.get(0);
    StringJoiner known = new StringJoiner(" or ");
    for (FuncSpec overload : best.isEmpty() ? overloads : best)
      known.add(String.valueOf(overload.getInputArgsSchema()));
    throw new Refusal(best.isEmpty() ? "it takes " + known + ", not " + arguments
                                     : arguments + " could mean " + known + "; cast the arguments");
  }

  static Schema parameters(FuncSpec overload, int count, boolean repeatsLast) {
    List<FieldSchema> fields = new Schema(overload.getInputArgsSchema()).getFields();
    if (repeatsLast && !fields.isEmpty()) {
      FieldSchema last = fields.remove(fields.size() - 1);
      while (fields.size() < count) fields.add(last);
    }
    return new Schema(fields);
  }

  /** The arguments as they are once they have been cast to the parameters. */
  static Schema cast(Schema arguments, Schema parameters) {
    Schema cast = new Schema(arguments);
    for (int i = 0; i < cast.size(); i++) {
      FieldSchema field = cast.getFields().get(i);
      FieldSchema parameter = parameters.getFields().get(i);
      if (field.type == parameter.type)
        continue;
      field.type = parameter.type;
      field.schema = parameter.schema;
    }
    return cast;
  }

  private static long cost(Schema arguments, Schema parameters) {
    if (arguments.size() != parameters.size())
      return NEVER;
    long cost = 0;
    for (int i = 0; i < arguments.size(); i++)
      cost += cost(arguments.getFields().get(i), parameters.getFields().get(i));
    return cost;
  }

  private static long cost(FieldSchema argument, FieldSchema parameter) {
    if (argument.type == parameter.type) {
      Schema wanted = contents(parameter);
      if (wanted == null || wanted.size() == 0)
        return 0;
      return contents(argument) != null && cost(contents(argument), wanted) == 0 ? 0 : NEVER;
    }
    if (argument.type == DataType.BYTEARRAY)
      return 1;
    int from = WIDENING.indexOf(argument.type);
    int to = WIDENING.indexOf(parameter.type);
    return from >= 0 && to > from ? to - from : NEVER;
  }

  private static Schema contents(FieldSchema field) {
    Schema inner = field.schema;
    boolean wrapped = field.type == DataType.BAG && inner != null && inner.size() == 1
        && inner.getFields().get(0).type == DataType.TUPLE;
    return wrapped ? inner.getFields().get(0).schema : inner;
  }
}
