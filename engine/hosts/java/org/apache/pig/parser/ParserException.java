package org.apache.pig.parser;

import org.apache.pig.impl.logicalLayer.FrontendException;

/** Text that is not a schema. */
public class ParserException extends FrontendException {
  public ParserException() {}
  public ParserException(String message) {
    super(message);
  }
}
