package drover.host;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import org.apache.hadoop.conf.Configuration;
import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataType;
import org.apache.pig.data.DefaultTuple;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.util.UDFContext;
import org.joda.time.DateTimeZone;

/** One call in a script: its overload, its result's schema, and the instance that computes it. */
final class Call {
  private static int calls;

  private final String signature = Integer.toString(++calls);
  private final Configuration job = new Configuration();
  private final boolean spread;
  private String className;
  private String[] constructorArguments;
  private Schema input;
  private boolean casts;
  private Schema result;
  private final Tuple files = new DefaultTuple();

  private EvalFunc<?> function;
  private Stages stages;

  private static Call current;

  /** The UDFContext signature of the call that is being bound or computed. */
  static String signature() {
    return current.signature;
  }

  /** Does what Pig's front end does, which leaves in UDFContext whatever the function keeps there. */
  @SuppressWarnings("unchecked")
  Call(List<Object> site) throws IOException {
    current = this;
    className = (String) site.get(1);
    constructorArguments = ((Tuple) site.get(2)).getAll().toArray(new String[0]);
    input = Schemas.schema((Tuple) site.get(3));
    spread = input == null;
    configure((Map<String, String>) site.get(4), (String) site.get(5));

    EvalFunc<?> checker = chooseOverload(construct(className, constructorArguments));
    checker.setUDFContextSignature(signature);
    checker.setInputSchema(input);
    result = checker.outputSchema(input == null ? null : new Schema(input));
    if (result == null || result.size() == 0)
      result = new Schema(new FieldSchema(null, DataType.findType(checker.getReturnType())));
    for (List<String> names : Arrays.asList(checker.getShipFiles(), checker.getCacheFiles())) {
      if (names != null)
        names.forEach(name -> files.append(name.contains("#") ? name : name + "#" + name));
    }
  }

  private void configure(Map<String, String> properties, String zone) {
    DateTimeZone.setDefault(DateTimeZone.forID(zone));
    TimeZone.setDefault(DateTimeZone.getDefault().toTimeZone());
    Properties all = new Properties(System.getProperties());
    all.putAll(properties);
    properties.forEach(job::set);
    UDFContext.getUDFContext().setClientSystemProps(all);
    UDFContext.getUDFContext().addJobConf(null);
  }

  private EvalFunc<?> chooseOverload(EvalFunc<?> named) throws FrontendException {
    List<FuncSpec> overloads = named.getArgToFuncMapping();
    if (overloads == null || overloads.isEmpty() || input == null)
      return named;
    boolean repeatsLast = named.getSchemaType() == EvalFunc.SchemaType.VARARG;
    FuncSpec chosen = Overloads.choose(overloads, input, repeatsLast);
    input = Overloads.cast(input, Overloads.parameters(chosen, input.size(), repeatsLast));
    casts = true;
    className = chosen.getClassName();
    if (constructorArguments.length == 0 && chosen.getCtorArgs() != null)
      constructorArguments = chosen.getCtorArgs();
    return construct(className, constructorArguments);
  }

  static EvalFunc<?> construct(String className, String[] given) {
    String[] arguments = given == null ? new String[0] : given;
    try {
      Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
      if (!EvalFunc.class.isAssignableFrom(type))
        throw new Refusal("the class " + className + " does not extend EvalFunc");
      if (Modifier.isAbstract(type.getModifiers()))
        throw new Refusal("the class " + className + " is abstract");
      Class<?>[] strings = new Class<?>[arguments.length];
      Arrays.fill(strings, String.class);
      Constructor<?> exact = constructor(type, strings);
      if (exact != null)
        return (EvalFunc<?>) exact.newInstance((Object[]) arguments);
      Constructor<?> variable = constructor(type, String[].class);
      if (variable != null)
        return (EvalFunc<?>) variable.newInstance((Object) arguments);
      throw new Refusal("the class " + className + " has no constructor for " + arguments.length
          + (arguments.length == 1 ? " string" : " strings") + "; DEFINE gives a constructor its arguments");
    } catch (ReflectiveOperationException e) {
      throw new Failure(e instanceof InvocationTargetException ? e.getCause() : e);
    }
  }

  private static Constructor<?> constructor(Class<?> type, Class<?>... parameters) {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor(parameters);
      constructor.setAccessible(true);
      return constructor;
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  /** The answer to "bind". */
  Object[] describe() {
    return new Object[] {Schemas.fields(result), casts ? Schemas.fields(input) : null, files};
  }

  void open() {
    UDFContext.getUDFContext().addJobConf(job);
    function = construct(className, constructorArguments);
    function.setUDFContextSignature(signature);
    function.setInputSchema(input);
  }

  void close() {
    function.finish();
  }

  void run(int rows, Object[][] columns, Encoder results) {
    current = this;
    UDFContext.getUDFContext().addJobConf(job);
    for (int row = 0; row < rows; row++) {
      List<Object> fields = new ArrayList<>(columns.length);
      for (Object[] column : columns) fields.add(column[row]);
      Tuple arguments = spread ? (Tuple) fields.get(0) : TupleFactory.getInstance().newTupleNoCopy(fields);
      try {
        results.put(evaluate(arguments));
      } catch (IOException | RuntimeException e) {
        throw new Failure(e, arguments);
      }
    }
  }

  // Pig seldom calls the exec of an aggregate, and some have none that works. Those are run the way that Pig runs them.
  private Object evaluate(Tuple arguments) throws IOException {
    try {
      return function.exec(arguments);
    } catch (IOException | RuntimeException failure) {
      if (function instanceof org.apache.pig.AccumulatorEvalFunc)
        throw failure;
      try {
        if (function instanceof Algebraic)
          return inStages(arguments);
        if (function instanceof Accumulator)
          return accumulated((Accumulator<?>) function, arguments);
      } catch (IOException | RuntimeException second) {
        failure.addSuppressed(second);
      }
      throw failure;
    }
  }

  private Object inStages(Tuple arguments) throws IOException {
    if (stages == null)
      stages = new Stages((EvalFunc<?> & Algebraic) function, constructorArguments);
    stages.clear();
    stages.add(arguments);
    return stages.result();
  }

  private static Object accumulated(Accumulator<?> accumulator, Tuple arguments) throws IOException {
    accumulator.cleanup();
    accumulator.accumulate(arguments);
    return accumulator.getValue();
  }
}
