package org.apache.pig;

import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;
import org.apache.pig.builtin.OutputSchema;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.Utils;
import org.apache.pig.parser.ParserException;

/** The parent of every function that a script can call. */
public abstract class EvalFunc<T> {
  public enum SchemaType { NORMAL, VARARG }

  private static final int WARNINGS_SHOWN = 5;
  private static int schemaNames;

  protected PigProgressable reporter = new PigProgressable() {
    public void progress() {}
    public void progress(String message) {}
  };
  protected Log log = LogFactory.getLog(getClass());
  protected PigLogger pigLogger = (source, message, kind) -> warn(message, kind);
  protected Type returnType = typeArgument(getClass(), new HashMap<>());

  private Schema inputSchema;
  private long warnings;

  public abstract T exec(Tuple input) throws IOException;

  public Schema outputSchema(Schema input) {
    OutputSchema declared = getClass().getAnnotation(OutputSchema.class);
    try {
      return declared == null ? null : Utils.getSchemaFromString(declared.value());
    } catch (ParserException e) {
      throw new IllegalArgumentException(e);
    }
  }

  protected String getSchemaName(String name, Schema input) {
    String first = input == null || input.getAliases().isEmpty() ? "" : input.getAliases().iterator().next() + "_";
    return name + "_" + first + ++schemaNames;
  }

  public final void warn(String message, Enum<?> kind) {
    if (++warnings <= WARNINGS_SHOWN)
      log.warn(message);
    if (warnings == WARNINGS_SHOWN + 1)
      log.warn("further warnings are not shown");
  }

  public Type getReturnType() {
    return returnType;
  }
  public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
    return null;
  }
  public SchemaType getSchemaType() {
    return SchemaType.NORMAL;
  }
  public Schema getInputSchema() {
    return inputSchema;
  }
  public void setInputSchema(Schema input) {
    inputSchema = input;
  }
  public void setUDFContextSignature(String signature) {}
  public List<String> getCacheFiles() {
    return null;
  }
  public List<String> getShipFiles() {
    return null;
  }
  public void finish() {}

  public final void progress() {}
  public PigProgressable getReporter() {
    return reporter;
  }
  public final void setReporter(PigProgressable reporter) {
    this.reporter = reporter;
  }
  public PigLogger getPigLogger() {
    return pigLogger;
  }
  public final void setPigLogger(PigLogger logger) {
    pigLogger = logger;
  }
  public Log getLogger() {
    return log;
  }
  public boolean isAsynchronous() {
    return false;
  }
  public boolean allowCompileTimeCalculation() {
    return false;
  }
  public boolean needEndOfAllInputProcessing() {
    return false;
  }
  public void setEndOfAllInput(boolean end) {}

  /** What T stands for in a subclass, through any generic classes in between. */
  private static Type typeArgument(Class<?> type, Map<Type, Type> known) {
    if (type == EvalFunc.class) {
      Type result = known.get(type.getTypeParameters()[0]);
      if (result instanceof ParameterizedType)
        return ((ParameterizedType) result).getRawType();
      return result instanceof Class ? result : Object.class;
    }
    if (type.getGenericSuperclass() instanceof ParameterizedType) {
      Type[] given = ((ParameterizedType) type.getGenericSuperclass()).getActualTypeArguments();
      Type[] variables = type.getSuperclass().getTypeParameters();
      for (int i = 0; i < given.length; i++) known.put(variables[i], known.getOrDefault(given[i], given[i]));
    }
    return typeArgument(type.getSuperclass(), known);
  }
}
