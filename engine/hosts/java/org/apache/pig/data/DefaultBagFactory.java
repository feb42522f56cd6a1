package org.apache.pig.data;

/** The one kind of BagFactory. */
public class DefaultBagFactory extends BagFactory {}
