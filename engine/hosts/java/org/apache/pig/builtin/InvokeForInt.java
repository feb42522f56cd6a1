package org.apache.pig.builtin;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Calls a Java method whose result is of this type. */
public class InvokeForInt extends GenericInvoker<Integer> {
  public InvokeForInt(String... arguments) throws FrontendException, ReflectiveOperationException {
    super(arguments);
  }
}
