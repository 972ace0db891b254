package io.lakehop.model.state;

/** Asks hop 1 for a cut after all that MySQL has committed by now, at which every table commits. */
public record CutRequest(String id) implements ControlRecord {}
