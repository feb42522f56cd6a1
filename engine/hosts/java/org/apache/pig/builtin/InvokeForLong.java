package org.apache.pig.builtin;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Calls a Java method whose result is of this type. */
public class InvokeForLong extends GenericInvoker<Long> {
  public InvokeForLong(String... arguments) throws FrontendException, ReflectiveOperationException {
    super(arguments);
  }
}
