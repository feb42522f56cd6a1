package org.apache.commons.logging;

/** A function's log. */
public interface Log extends drover.host.FunctionLog {}
