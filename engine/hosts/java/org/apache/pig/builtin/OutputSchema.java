package org.apache.pig.builtin;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** A function's result, as the text of a schema. */
@Retention(RetentionPolicy.RUNTIME)
public @interface OutputSchema {
  String value();
}
