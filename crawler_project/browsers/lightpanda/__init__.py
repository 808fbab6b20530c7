"""The middle tier: Lightpanda, which runs scripts and draws nothing."""
