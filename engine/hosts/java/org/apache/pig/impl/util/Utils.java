package org.apache.pig.impl.util;

import drover.host.Engine;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.parser.ParserException;

/** Reads the text of a schema. */
public class Utils {
  public static Schema getSchemaFromString(String text) throws ParserException {
    return Engine.parseSchema(text);
  }
}
