package org.apache.pig;

/** An aggregate that can be computed in stages. Each method names the function of one stage. */
public interface Algebraic {
  String getInitial();
  String getIntermed();
  String getFinal();
}
