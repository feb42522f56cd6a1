package drover.host;

/** A mistake that the host itself found. Its message says it all, without a stack trace. */
final class Refusal extends RuntimeException {
  Refusal(String message) {
    super(message);
  }
}
