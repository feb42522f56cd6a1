package org.apache.pig.builtin;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Marks a function whose result may vary. Every user's function is treated as if it had this mark. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Nondeterministic {}
