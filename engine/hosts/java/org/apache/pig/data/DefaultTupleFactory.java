package org.apache.pig.data;

/** The one kind of TupleFactory. */
public class DefaultTupleFactory extends TupleFactory {}
