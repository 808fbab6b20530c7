"""From extracted fields to typed, tidy ones: the steps that a job lists under ``clean``."""
