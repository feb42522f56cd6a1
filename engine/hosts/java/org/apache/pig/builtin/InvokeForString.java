package org.apache.pig.builtin;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Calls a Java method whose result is of this type. */
public class InvokeForString extends GenericInvoker<String> {
  public InvokeForString(String... arguments) throws FrontendException, ReflectiveOperationException {
    super(arguments);
  }
}
