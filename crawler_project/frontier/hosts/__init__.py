"""Politeness: each host's queue, throttle, robots.txt and reachability."""
