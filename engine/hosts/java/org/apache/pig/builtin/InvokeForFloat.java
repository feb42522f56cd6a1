package org.apache.pig.builtin;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Calls a Java method whose result is of this type. */
public class InvokeForFloat extends GenericInvoker<Float> {
  public InvokeForFloat(String... arguments) throws FrontendException, ReflectiveOperationException {
    super(arguments);
  }
}
