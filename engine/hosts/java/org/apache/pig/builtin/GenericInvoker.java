package org.apache.pig.builtin;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.apache.pig.EvalFunc;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/**
 * Calls a Java method. The constructor takes its full name, its parameters' types, and "false" if it is not static:
 * the first parameter is then the object that it is called on.
 */
public abstract class GenericInvoker<T> extends EvalFunc<T> {
  private final Method method;
  private final Class<?>[] parameters;
  private final int receivers;

  public GenericInvoker(String... arguments) throws FrontendException, ReflectiveOperationException {
    int dot = arguments.length == 0 ? -1 : arguments[0].lastIndexOf('.');
    if (dot < 0)
      throw new FrontendException(
          "DEFINE it with a method and its parameters, such as ('java.lang.Math.max', 'int int')");
    String types = arguments.length > 1 ? arguments[1].trim() : "";
    parameters = Arrays.stream(types.isEmpty() ? new String[0] : types.split("\\s+"))
                     .map(GenericInvoker::named)
                     .toArray(Class<?>[] ::new);
    receivers = arguments.length > 2 && !arguments[2].matches("(?i)true|static") ? 1 : 0;
    method =
        Class.forName(arguments[0].substring(0, dot))
            .getMethod(arguments[0].substring(dot + 1), Arrays.copyOfRange(parameters, receivers, parameters.length));
  }

  private static Class<?> named(String name) {
    if (name.endsWith("[]"))
      return Array.newInstance(named(name.substring(0, name.length() - 2)), 0).getClass();
    for (Class<?> type : new Class<?>[] {String.class, int.class, long.class, float.class, double.class}) {
      if (type.getSimpleName().equalsIgnoreCase(name))
        return type;
    }
    throw new IllegalArgumentException(
        "a parameter is a String, int, long, float or double, or an array of these, not " + name);
  }

  @Override
  public Schema outputSchema(Schema input) {
    if (input != null && input.size() != parameters.length) {
      throw new IllegalArgumentException(
          "it was defined with " + parameters.length + " parameters, but is given " + input.size());
    }
    return null;
  }

  @Override
  @SuppressWarnings("unchecked")
  public T exec(Tuple input) throws IOException {
    Object[] arguments = new Object[parameters.length - receivers];
    for (int i = 0; i < arguments.length; i++)
      arguments[i] = convert(input.get(i + receivers), parameters[i + receivers]);
    try {
      return (T) method.invoke(receivers == 0 ? null : convert(input.get(0), parameters[0]), arguments);
    } catch (ReflectiveOperationException e) {
      throw new ExecException(method.getName() + " failed", e.getCause() == null ? e : e.getCause());
    }
  }

  private static Object convert(Object value, Class<?> type) throws ExecException {
    if (value == null && type.isPrimitive())
      throw new ExecException("null cannot be passed as " + type);
    if (value == null)
      return null;
    if (type == int.class)
      return DataType.toInteger(value);
    if (type == long.class)
      return DataType.toLong(value);
    if (type == float.class)
      return DataType.toFloat(value);
    if (type == double.class)
      return DataType.toDouble(value);
    if (type == String.class)
      return DataType.toString(value);
    DataBag bag = DataType.toBag(value);
    Object array = Array.newInstance(type.getComponentType(), (int) bag.size());
    int next = 0;
    for (Tuple member : bag) Array.set(array, next++, convert(member.get(0), type.getComponentType()));
    return array;
  }
}
