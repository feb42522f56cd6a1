package org.apache.pig;

import java.io.Serializable;
import java.util.Objects;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** A function's class, its constructor's arguments and, for one of several overloads, the arguments that it takes. */
public class FuncSpec implements Serializable, Cloneable {
  private String className;
  private String[] arguments;
  private Schema input;

  /** Takes the form of DEFINE: {@code com.example.Pad('0', '8')}. */
  public FuncSpec(String spec) {
    this(spec, (Schema) null);
  }
  public FuncSpec(String spec, Schema input) {
    this(getClassNameFromSpec(spec), quotedArguments(spec), input);
  }
  public FuncSpec(String className, String argument) {
    this(className, new String[] {argument});
  }
  public FuncSpec(String className, String[] arguments) {
    this(className, arguments, null);
  }
  public FuncSpec(String className, String[] arguments, Schema input) {
    this.className = className;
    this.arguments = arguments;
    this.input = input;
  }

  public static String getClassNameFromSpec(String spec) {
    int open = spec.indexOf('(');
    return open < 0 ? spec : spec.substring(0, open);
  }

  private static String[] quotedArguments(String spec) {
    String[] pieces = spec.split("'", -1);
    String[] quoted = new String[(pieces.length - 1) / 2];
    for (int i = 0; i < quoted.length; i++) quoted[i] = pieces[2 * i + 1];
    return quoted.length == 0 ? null : quoted;
  }

  public String getClassName() {
    return className;
  }
  public void setClassName(String className) {
    this.className = className;
  }
  public String[] getCtorArgs() {
    return arguments;
  }
  public void setCtorArgs(String[] arguments) {
    this.arguments = arguments;
  }
  public Schema getInputArgsSchema() {
    return input;
  }
  public void setInputArgsSchema(Schema input) {
    this.input = input;
  }

  @Override
  public String toString() {
    return arguments == null ? className : className + "('" + String.join("','", arguments) + "')";
  }
  @Override
  public boolean equals(Object other) {
    return other instanceof FuncSpec && toString().equals(other.toString())
        && Objects.equals(input, ((FuncSpec) other).input);
  }
  @Override
  public int hashCode() {
    return toString().hashCode();
  }
  @Override
  public FuncSpec clone() throws CloneNotSupportedException {
    return new FuncSpec(className, arguments == null ? null : arguments.clone(), input == null ? null : input.clone());
  }
}
